#include "profile/page.h"

#include <string.h>

#include "base/shape.h"
#include "profile/charts.h"
#include "profile/html.h"
#include "text.h"

static const char style[] =
    ":root{color-scheme:light dark;--ink:#1c2128;--soft:#5b6470;--line:#dde1e6;--paper:#fff;"
    "--card:#f4f6f8;--peak:#c4231a}\n"
    "@media(prefers-color-scheme:dark){:root{--ink:#e6e9ed;--soft:#9da7b3;--line:#363d47;"
    "--paper:#14181d;--card:#1e242b;--peak:#ff8177}}\n"
    "body{font:15px/1.5 system-ui,sans-serif;color:var(--ink);background:var(--paper);"
    "max-width:1180px;margin:2rem auto;padding:0 1rem}\n"
    "h1{margin:0;overflow-wrap:anywhere}h2{margin:2.2rem 0 .2rem}\n"
    "p{margin:.2rem 0 .8rem;color:var(--soft)}\n"
    "dl{display:flex;flex-wrap:wrap;gap:.7rem;margin:1rem 0}\n"
    "dl div{flex:1 1 9rem;background:var(--card);border-radius:8px;padding:.7rem 1rem}\n"
    "dt,small{color:var(--soft);font-size:13px}dd{margin:0}\n"
    "dd b{display:block;font-size:1.5rem;white-space:nowrap}\n"
    ".scroll{overflow-x:auto}\n"
    "table{border-collapse:collapse;width:100%;font-size:13px;font-variant-numeric:tabular-nums}\n"
    "th,td{padding:.25rem .5rem;text-align:left;white-space:nowrap;"
    "border-bottom:1px solid var(--line)}\n"
    "th{color:var(--soft)}.n{text-align:right}.wide{width:60%}tr:target{background:var(--card)}\n"
    ".name{max-width:13rem;overflow:hidden;text-overflow:ellipsis;color:var(--soft)}\n"
    "i{display:inline-block;width:.8em;height:.8em;border-radius:2px;background:var(--c)}\n"
    "svg{width:100%;margin-top:.6rem}text{font-size:12px;fill:var(--soft)}\n"
    "rect{fill:var(--c);fill-opacity:.8;stroke:var(--paper);stroke-width:.5}\n"
    "rect:hover{fill-opacity:1}.level{stroke:var(--line)}\n"
    ".peak{stroke:var(--peak);stroke-width:2;stroke-dasharray:5 3}\n"
    "#peak{fill:var(--peak);font-weight:bold;font-size:13px}\n"
    ".c0{--c:#2f7ed8}.c1{--c:#e69f00}.c2{--c:#009e73}.c3{--c:#cc79a7}.c4{--c:#7b61d1}"
    ".c5{--c:#56c4e9}.c6{--c:#a8835a}.c7{--c:#98a0aa}\n";

// The summary -------------------------------------------------------------------------------------

static void write_head(FILE *stream, const page_facts *facts) {
    const cli_options *options = facts->session->options;
    const char *slash = strrchr(options->model, '/');
    const char *name = slash ? slash + 1 : options->model;
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" "
          "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n",
          stream);
    html_print(stream, "<title>", name, "</title>\n");
    fprintf(stream, "<style>\n%s</style>\n", style);
    html_print(stream, "<h1>", name, "</h1>\n");
    const uint32_t threads = options->interpreter.threads;
    if (facts->target)
        fprintf(stream, "<p>Compiled for %s", facts->target->name);
    else
        fprintf(stream, "<p>Measured on %u thread%s", threads, text_plural(threads));
    fprintf(stream, " by Midge %s.</p>\n", midge_version());
}

static void write_card(FILE *stream, const char *title, const char *figure, const char *note,
                       const char *unit) {
    fprintf(stream, "<div><dt>%s</dt><dd><b>%s</b><small>%s %s</small></dd></div>\n", title, figure,
            note, unit);
}

static void write_bytes_card(FILE *stream, const char *title, size_t bytes) {
    write_card(stream, title, html_bytes(bytes).text, html_count(bytes).text, "bytes");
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
        write_card(stream, "Median latency", figure, html_count(facts->times.runs).text,
                   facts->times.runs == 1 ? "run" : "runs");
        write_bytes_card(stream, "Activations", heap.activations);
        write_bytes_card(stream, "Packed weights", heap.derived);
    }
    snprintf(figure, sizeof figure, "%.4g M", (double)facts->macs / 1e6);
    write_card(stream, "Multiply-accumulates", figure, html_count(facts->macs).text, "MACs");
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
