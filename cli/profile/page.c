#include "profile/page.h"

#include "base/shape.h"
#include "paths.h"
#include "profile/charts.h"
#include "profile/html.h"
#include "text.h"

// The summary -------------------------------------------------------------------------------------

static void write_head(FILE *stream, const page_facts *facts) {
    const cli_options *options = facts->session->options;
    html_start_page(stream, paths_last_name(options->model));
    const uint32_t threads = options->interpreter.threads;
    if (facts->target)
        fprintf(stream, "<p>Compiled for %s", facts->target->name);
    else
        fprintf(stream, "<p>Measured on %u thread%s", threads, text_plural(threads));
    fprintf(stream, " by Midge %s.</p>\n", midge_version());
}

static void write_bytes_card(FILE *stream, const char *title, size_t bytes) {
    html_write_card(stream, title, html_bytes(bytes).text, html_count(bytes).text, "bytes");
}

static void write_cards(FILE *stream, const page_facts *facts) {
    const cli_session *session = facts->session;
    char figure[32];
    fputs("<dl>\n", stream);
    if (facts->target) {
        write_bytes_card(stream, "RAM, less the stack", facts->compiled.ram_bytes);
        write_bytes_card(stream, "Flash for weights", facts->compiled.constant_bytes);
        write_bytes_card(stream, "RAM if interpreted", facts->interpreted.ram_bytes);
    } else {
        const midge_memory_use heap = midge_interpreter_memory(session->interpreter);
        snprintf(figure, sizeof figure, "%.4g ms", facts->times.median);
        html_write_card(stream, "Median latency", figure, html_count(facts->times.runs).text,
                        facts->times.runs == 1 ? "run" : "runs");
        write_bytes_card(stream, "Activations", heap.activations);
        write_bytes_card(stream, "Packed weights", heap.derived);
    }
    snprintf(figure, sizeof figure, "%.4g M", (double)facts->macs / 1e6);
    html_write_card(stream, "Multiply-accumulates", figure, html_count(facts->macs).text, "MACs");
    write_bytes_card(stream, "File", midge_model_size(session->model));
    fputs("</dl>\n", stream);
}

static void write_tensor(FILE *stream, const midge_tensor *tensor) {
    if (tensor->type == MIDGE_TYPE_NONE)
        fputs("<td>", stream);
    else
        fprintf(stream, "<td>%s %s", midge_type_name(tensor->type),
                midge_shape_text(&tensor->shape).text);
}

static void write_port(FILE *stream, const char *role, size_t position, midge_tensor tensor) {
    fprintf(stream, "<tr><th>%s %zu", role, position);
    write_tensor(stream, &tensor);
    fputs("<td>", stream);
    if (tensor_is_quantized(&tensor))
        fprintf(stream, "scale %g, zero point %d", (double)tensor.scale, tensor.zero_point);
    html_print(stream, "<td class=\"wide\">", tensor.name, "\n");
}

static void write_ports(FILE *stream, const midge_interpreter *interpreter) {
    fputs("<div class=\"scroll\"><table id=\"ports\">\n", stream);
    for (size_t i = 0; i < midge_input_count(interpreter); i++)
        write_port(stream, "Input", i, midge_input(interpreter, i));
    for (size_t i = 0; i < midge_output_count(interpreter); i++)
        write_port(stream, "Output", i, midge_output(interpreter, i));
    fputs("</table></div>\n", stream);
}

// The sections ------------------------------------------------------------------------------------

static void write_costs(FILE *stream, const page_facts *facts) {
    fputs(facts->target
              ? "<h2>Where the work goes</h2>\n<p>Shares of the multiply-accumulates. Only "
                "the chip itself can give times.</p>\n"
              : "<h2>Where the time goes</h2>\n<p>Nodes that are fused count with the "
                "first of them.</p>\n",
          stream);
    fputs("<div class=\"scroll\"><table id=\"operators\">\n", stream);
    for (size_t rank = 0; rank < facts->total_count; rank++) {
        const operator_total *total = &facts->totals[rank];
        html_print(stream, "<tr><td>", total->name, "");
        fprintf(stream,
                "<td class=\"n\">%u node%s<td class=\"n\">%.1f%%"
                "<td class=\"wide\"><i class=\"c%zu\" style=\"width:%.2f%%\"></i>\n",
                total->nodes, text_plural(total->nodes), 100 * total->share, html_color(rank),
                100 * total->share);
    }
    fputs("</table></div>\n", stream);
    charts_write_costs(stream, facts);
}

static void write_arena(FILE *stream, const page_facts *facts) {
    fprintf(stream,
            "<h2>The arena</h2>\n<p>Activations share %s bytes. Each block is a buffer: its height "
            "is its size, and its width is how long it lives. Grey ones are working memory. Point "
            "at one for its name.",
            html_count(facts->arena.bytes).text);
    if (facts->target)
        fputs(" Blocks overlap where a layer overwrites the input that it has consumed.", stream);
    if (facts->arena.nodes < facts->layer_count)
        fprintf(stream, " From node %u on, shapes depend on data, and each run finds their memory.",
                facts->arena.nodes);
    fputs("</p>\n", stream);
    charts_write_arena(stream, facts);
}

static void write_layer(FILE *stream, const page_facts *facts, const page_layer *row) {
    const layer *own = &row->facts;
    fprintf(stream, "<tr id=\"node%u\"><td class=\"n\">%u<td><i class=\"c%zu\"></i>", own->node,
            own->node, html_color(row->rank));
    html_print(stream, " ", own->name, "");
    write_tensor(stream, &own->input);
    write_tensor(stream, &own->output);
    html_print(stream, "<td>",
               row->time.kernel ? row->time.kernel
               : own->is_folded ? "folded"
                                : "-",
               "");
    if (!facts->target)
        fprintf(stream, "<td class=\"n\">%.4f", row->time.mean);
    fprintf(stream, "<td class=\"n\">%.1f%%<td class=\"n\">%s", 100 * row->share,
            own->macs ? html_count(own->macs).text : "");
    html_print(stream, "<td class=\"name\" title=\"", own->output.name, "\">");
    html_print(stream, "", own->output.name, "\n");
}

static void write_layers(FILE *stream, const page_facts *facts) {
    fprintf(stream,
            "<h2>Layers</h2>\n<p>A node without a kernel is fused into another, or needs no work."
            "</p>\n<div class=\"scroll\"><table id=\"layers\">\n"
            "<tr><th class=\"n\">Node<th>Operator<th>Input<th>Output<th>Kernel%s"
            "<th class=\"n\">Share<th class=\"n\">MACs<th>Name\n",
            facts->target ? "" : "<th class=\"n\">ms");
    for (uint32_t node = 0; node < facts->layer_count; node++)
        write_layer(stream, facts, &facts->layers[node]);
    fputs("</table></div>\n", stream);
}

void page_write(FILE *stream, const void *facts) {
    const page_facts *own = facts;
    write_head(stream, own);
    write_cards(stream, own);
    write_ports(stream, own->session->interpreter);
    write_costs(stream, own);
    write_arena(stream, own);
    write_layers(stream, own);
    fputs("</html>\n", stream);
}
