#include "profile/charts.h"

#include <math.h>

#include "profile/html.h"

enum { WIDTH = 1100, LEFT_MARGIN = 70, RIGHT_MARGIN = 10, TOP_MARGIN = 26, BOTTOM_MARGIN = 40 };
enum { COSTS_HEIGHT = 180, ARENA_HEIGHT = 340, MOST_NODE_LABELS = 20 };

// A plot that is being written.
typedef struct {
    FILE *stream;
    int height;
    uint32_t nodes;
    double top_value;
} plot;

static double x_of(const plot *chart, double node) {
    return LEFT_MARGIN + (WIDTH - LEFT_MARGIN - RIGHT_MARGIN) * node / MIDGE_MAX(chart->nodes, 1);
}

static double y_of(const plot *chart, double value) {
    return TOP_MARGIN + chart->height * (1 - value / chart->top_value);
}

// Rounds `least` up to 1, 2 or 5 times a power of ten.
static double round_step(double least) {
    const double power = pow(10, floor(log10(least)));
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

static void start_plot(const plot *chart, const char *id, const char *description) {
    fprintf(chart->stream, "<svg id=\"%s\" viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s\">\n",
            id, WIDTH, TOP_MARGIN + chart->height + BOTTOM_MARGIN, description);
    const uint32_t step = (uint32_t)round_step(fmax((double)chart->nodes / MOST_NODE_LABELS, 1));
    for (uint32_t node = 0; node < chart->nodes; node += step)
        fprintf(chart->stream, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"middle\">%u</text>\n",
                x_of(chart, node + 0.5), y_of(chart, 0) + 17, node);
    fprintf(chart->stream, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"middle\">node</text>\n",
            x_of(chart, chart->nodes / 2.0), y_of(chart, 0) + 35);
}

static void write_level(const plot *chart, double value, const char *label) {
    const double y = y_of(chart, value);
    fprintf(chart->stream,
            "<path class=\"level\" d=\"M%d %.1fH%d\"/>"
            "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%s</text>\n",
            LEFT_MARGIN, y, WIDTH - RIGHT_MARGIN, LEFT_MARGIN - 8, y + 4, label);
}

// Starts a rectangle that links to a row of the table. The caller writes its tooltip, and then
// `end_of_block`.
static void start_block(const plot *chart, uint32_t first, uint32_t last, double low, double high,
                        size_t color) {
    fprintf(chart->stream,
            "<a href=\"#node%u\"><rect class=\"c%zu\" x=\"%.2f\" y=\"%.2f\" width=\"%.2f\" "
            "height=\"%.2f\"><title>",
            first, color, x_of(chart, first), y_of(chart, high),
            x_of(chart, last + 1.0) - x_of(chart, first), y_of(chart, low) - y_of(chart, high));
}

static const char end_of_block[] = "</title></rect></a>\n";

void charts_write_costs(FILE *stream, const page_facts *facts) {
    double most = 1;
    for (uint32_t node = 0; node < facts->layer_count; node++)
        most = fmax(most, 100 * facts->layers[node].share);
    const double step = round_step(most / 5);
    const int levels = (int)ceil(most / step);
    const plot chart = {stream, COSTS_HEIGHT, facts->layer_count, levels * step};
    start_plot(&chart, "costs", "The share of each node");
    for (int level = 0; level <= levels; level++) {
        char label[32];
        snprintf(label, sizeof label, "%g%%", level * step);
        write_level(&chart, level * step, label);
    }
    for (uint32_t node = 0; node < facts->layer_count; node++) {
        const page_layer *row = &facts->layers[node];
        if (row->share == 0)
            continue;
        start_block(&chart, node, node, 0, 100 * row->share, html_color(row->rank));
        fprintf(stream, "%.1f%%: node %u, ", 100 * row->share, node);
        html_print(stream, "", row->facts.name, end_of_block);
    }
    fputs("</svg>\n", stream);
}

static void write_buffer(const plot *chart, const page_facts *facts,
                         const midge_arena_buffer *buffer) {
    const bool has_writer = buffer->first < facts->layer_count && buffer->tensor >= 0;
    start_block(chart, buffer->first, buffer->last, buffer->offset,
                (double)buffer->offset + buffer->bytes,
                has_writer ? html_color(facts->layers[buffer->first].rank) : HTML_GREY);
    fprintf(chart->stream, "%s bytes at %s, nodes %u to %u: ", html_count(buffer->bytes).text,
            html_count(buffer->offset).text, buffer->first, buffer->last);
    const char *name = midge_tensor_at(facts->session->interpreter, buffer->tensor).name;
    html_print(chart->stream, "", name ? name : "working memory", end_of_block);
}

static void write_peak(const plot *chart, const page_facts *facts) {
    const uint32_t node = facts->peak.node;
    const double x = x_of(chart, node + 0.5);
    fprintf(chart->stream,
            "<path class=\"peak\" d=\"M%.1f %dV%.1f\"/><text id=\"peak\" x=\"%.1f\" y=\"14\" "
            "text-anchor=\"%s\">peak: %s bytes in use at node %u</text>\n",
            x, TOP_MARGIN - 8, y_of(chart, 0), x, 2 * node < chart->nodes ? "start" : "end",
            html_count(facts->peak.bytes).text, node);
}

void charts_write_arena(FILE *stream, const page_facts *facts) {
    const midge_arena *arena = &facts->arena;
    const plot chart = {stream, ARENA_HEIGHT, facts->layer_count, MIDGE_MAX(arena->bytes, 1)};
    start_plot(&chart, "arena", "The place and lifetime of each buffer");
    uint64_t step = 1;
    while (step * 8 < arena->bytes)
        step *= 2;
    for (uint64_t level = 0; level <= arena->bytes; level += step)
        write_level(&chart, (double)level, html_bytes(level).text);
    for (uint32_t i = 0; i < arena->count; i++)
        write_buffer(&chart, facts, &arena->buffers[i]);
    if (facts->layer_count)
        write_peak(&chart, facts);
    fputs("</svg>\n", stream);
}
