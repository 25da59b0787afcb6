#include "profile/charts.h"

#include <math.h>

#include "profile/html.h"
#include "profile/plot.h"

enum { COSTS_HEIGHT = 180, ARENA_HEIGHT = 340 };

void charts_write_costs(FILE *stream, const page_facts *facts) {
    double most = 1;
    for (uint32_t node = 0; node < facts->layer_count; node++)
        most = fmax(most, 100 * facts->layers[node].share);
    plot chart = {stream, COSTS_HEIGHT, facts->layer_count, most};
    plot_start_in_percent(&chart, "costs", "The share of each node");
    for (uint32_t node = 0; node < facts->layer_count; node++) {
        const page_layer *row = &facts->layers[node];
        if (row->share == 0)
            continue;
        plot_start_block(&chart, node, node, 0, 100 * row->share, html_color(row->rank));
        fprintf(stream, "%.1f%%: node %u, ", 100 * row->share, node);
        html_print(stream, "", row->facts.name, PLOT_END_OF_BLOCK);
    }
    fputs("</svg>\n", stream);
}

static void write_buffer(const plot *chart, const page_facts *facts,
                         const midge_arena_buffer *buffer) {
    const bool has_writer = buffer->first < facts->layer_count && buffer->tensor >= 0;
    plot_start_block(chart, buffer->first, buffer->last, buffer->offset,
                     (double)buffer->offset + buffer->bytes,
                     has_writer ? html_color(facts->layers[buffer->first].rank) : HTML_GREY);
    fprintf(chart->stream, "%s bytes at %s, nodes %u to %u: ", html_count(buffer->bytes).text,
            html_count(buffer->offset).text, buffer->first, buffer->last);
    const char *name = midge_tensor_at(facts->session->interpreter, buffer->tensor).name;
    html_print(chart->stream, "", name ? name : "working memory", PLOT_END_OF_BLOCK);
}

static void write_peak(const plot *chart, const page_facts *facts) {
    const uint32_t node = facts->peak.node;
    const double x = plot_x(chart, node + 0.5);
    fprintf(chart->stream,
            "<path class=\"peak\" d=\"M%.1f %dV%.1f\"/><text id=\"peak\" x=\"%.1f\" y=\"14\" "
            "text-anchor=\"%s\">peak: %s bytes in use at node %u</text>\n",
            x, PLOT_TOP_MARGIN - 8, plot_y(chart, 0), x, 2 * node < chart->nodes ? "start" : "end",
            html_count(facts->peak.bytes).text, node);
}

void charts_write_arena(FILE *stream, const page_facts *facts) {
    const midge_arena *arena = &facts->arena;
    const plot chart = {stream, ARENA_HEIGHT, facts->layer_count, MIDGE_MAX(arena->bytes, 1)};
    plot_start(&chart, "arena", "The place and lifetime of each buffer");
    uint64_t step = 1;
    while (step * 8 < arena->bytes)
        step *= 2;
    for (uint64_t level = 0; level <= arena->bytes; level += step)
        plot_level(&chart, (double)level, html_bytes(level).text);
    for (uint32_t i = 0; i < arena->count; i++)
        write_buffer(&chart, facts, &arena->buffers[i]);
    if (facts->layer_count)
        write_peak(&chart, facts);
    fputs("</svg>\n", stream);
}
