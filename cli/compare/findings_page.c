#include "compare/findings.h"

#include <math.h>

#include "base/shape.h"
#include "paths.h"
#include "profile/html.h"
#include "profile/layers.h"
#include "profile/plot.h"
#include "text.h"

enum { PLOT_HEIGHT = 200, BLUE = 0, ORANGE = 1 };

// A relative error is at most 2, unless it is infinite.
static double plotted_percent(double relative) {
    return 100 * fmin(relative, 2);
}

static number_text percent_text(double relative) {
    number_text result;
    snprintf(result.text, sizeof result.text, "%.3g%%", 100 * relative);
    return result;
}

static size_t color_of(const comparison *job, size_t rank) {
    return rank < job->blamed_count || job->ranking.items[rank].is_past_tolerance ? ORANGE : BLUE;
}

static void write_summary(FILE *stream, const comparison *job) {
    const cli_options *sides = job->ordinary.options;
    html_start_page(stream, paths_last_name(sides[0].model));
    html_print(stream, "<p>Compared with ", paths_last_name(sides[1].model), " on ");
    html_print(stream, "", session_pair_backends(&sides[1]), "");
    fprintf(stream, ", in %zu run%s, by Midge %s.</p>\n<dl>\n", job->runs, text_plural(job->runs),
            midge_version());
    double worst_output = 0;
    for (size_t i = 0; i < job->outputs.count; i++)
        worst_output = fmax(worst_output, job->outputs.items[i].gap.relative);
    html_write_card(stream, "Error in the outputs", percent_text(worst_output).text,
                    html_count(job->outputs.count).text,
                    job->outputs.count == 1 ? "output" : "outputs, at worst");
    if (job->ranking.count)
        html_write_card(stream, "Largest own error",
                        percent_text(job->ranking.items[0].gap.relative).text, "at node",
                        html_count(job->ranking.items[0].number).text);
    html_write_card(stream, "Layers compared", html_count(job->layers.count).text,
                    html_count(job->unpaired).text, "left out");
    fputs("</dl>\n", stream);
}

static void write_own_errors(FILE *stream, const comparison *job, uint32_t nodes) {
    fputs("<h2>Each layer's own error</h2>\n<p>Both sides of a layer get the same inputs. Orange "
          "layers are past the tolerance, or are the ones to leave in float.</p>\n",
          stream);
    const double most = plotted_percent(job->ranking.items[0].gap.relative);
    plot chart = {stream, PLOT_HEIGHT, nodes, most > 0 ? most : 1};
    plot_start_in_percent(&chart, "own", "The own error of each node");
    for (size_t rank = 0; rank < job->ranking.count; rank++) {
        const compared *item = &job->ranking.items[rank];
        plot_start_block(&chart, item->number, item->number, 0, plotted_percent(item->gap.relative),
                         color_of(job, rank));
        fprintf(stream, "%s: node %u, ", percent_text(item->gap.relative).text, item->number);
        html_print(stream, "", item->operator_name, PLOT_END_OF_BLOCK);
    }
    fputs("</svg>\n", stream);
}

static void write_accumulated_errors(FILE *stream, const comparison *job, uint32_t nodes) {
    fputs("<h2>The error so far</h2>\n<p>Each side runs by itself, so errors carry over from "
          "earlier layers.</p>\n",
          stream);
    double most = 0;
    for (size_t i = 0; i < job->layers.count; i++)
        most = fmax(most, plotted_percent(job->layers.items[i].accumulated));
    plot chart = {stream, PLOT_HEIGHT, nodes, most > 0 ? most : 1};
    plot_start_in_percent(&chart, "accumulated", "The accumulated error at each node");
    fputs("<polyline class=\"trend\" points=\"", stream);
    for (size_t i = 0; i < job->layers.count; i++) {
        const compared *item = &job->layers.items[i];
        fprintf(stream, "%.1f,%.1f ", plot_x(&chart, item->number + 0.5),
                plot_y(&chart, plotted_percent(item->accumulated)));
    }
    fputs("\"/></svg>\n", stream);
}

static void write_ranking(FILE *stream, const comparison *job) {
    fputs("<h2>Layers, the worst first</h2>\n<div class=\"scroll\"><table id=\"layers\">\n"
          "<tr><th class=\"n\">Node<th>Operator<th>Shape<th class=\"n\">Own error"
          "<th class=\"n\">So far<th class=\"n\">Clipped<th><th>Name\n",
          stream);
    for (size_t rank = 0; rank < job->ranking.count; rank++) {
        const compared *item = &job->ranking.items[rank];
        fprintf(stream, "<tr id=\"node%u\"><td class=\"n\">%u<td><i class=\"c%zu\"></i>",
                item->number, item->number, color_of(job, rank));
        html_print(stream, " ", item->operator_name, "");
        fprintf(stream, "<td>%s<td class=\"n\">%s<td class=\"n\">%s<td class=\"n\">%s<td>%s",
                midge_shape_text(&item->tensor.shape).text, percent_text(item->gap.relative).text,
                percent_text(item->accumulated).text, percent_text(item->clipped).text,
                rank < job->blamed_count ? "Leave in float" : "");
        html_print(stream, "<td class=\"name\" title=\"", item->tensor.name, "\">");
        html_print(stream, "", item->tensor.name, "\n");
    }
    fputs("</table></div>\n", stream);
}

void findings_write_page(FILE *stream, const void *job) {
    const comparison *own = job;
    const uint32_t nodes = layer_count(&own->kept.sides[0]);
    write_summary(stream, own);
    if (own->ranking.count) {
        write_own_errors(stream, own, nodes);
        write_accumulated_errors(stream, own, nodes);
        write_ranking(stream, own);
    }
    fputs("</html>\n", stream);
}
