#include "profile/plot.h"

#include <math.h>

#include "base/common.h"

enum { WIDTH = 1100, LEFT_MARGIN = 70, RIGHT_MARGIN = 10, BOTTOM_MARGIN = 40 };
enum { MOST_NODE_LABELS = 20 };

double plot_x(const plot *chart, double node) {
    return LEFT_MARGIN + (WIDTH - LEFT_MARGIN - RIGHT_MARGIN) * node / MIDGE_MAX(chart->nodes, 1);
}

double plot_y(const plot *chart, double value) {
    return PLOT_TOP_MARGIN + chart->height * (1 - value / chart->top_value);
}

// Rounds `least` up to 1, 2 or 5 times a power of ten.
static double round_step(double least) {
    const double power = pow(10, floor(log10(least)));
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

void plot_start(const plot *chart, const char *id, const char *description) {
    fprintf(chart->stream, "<svg id=\"%s\" viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s\">\n",
            id, WIDTH, PLOT_TOP_MARGIN + chart->height + BOTTOM_MARGIN, description);
    const uint32_t step = (uint32_t)round_step(fmax((double)chart->nodes / MOST_NODE_LABELS, 1));
    for (uint32_t node = 0; node < chart->nodes; node += step)
        fprintf(chart->stream, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"middle\">%u</text>\n",
                plot_x(chart, node + 0.5), plot_y(chart, 0) + 17, node);
    fprintf(chart->stream, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"middle\">node</text>\n",
            plot_x(chart, chart->nodes / 2.0), plot_y(chart, 0) + 35);
}

void plot_level(const plot *chart, double value, const char *label) {
    const double y = plot_y(chart, value);
    fprintf(chart->stream,
            "<path class=\"level\" d=\"M%d %.1fH%d\"/>"
            "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%s</text>\n",
            LEFT_MARGIN, y, WIDTH - RIGHT_MARGIN, LEFT_MARGIN - 8, y + 4, label);
}

void plot_start_in_percent(plot *chart, const char *id, const char *description) {
    const double step = round_step(chart->top_value / 5);
    const int levels = (int)ceil(chart->top_value / step);
    chart->top_value = levels * step;
    plot_start(chart, id, description);
    for (int level = 0; level <= levels; level++) {
        char label[32];
        snprintf(label, sizeof label, "%g%%", level * step);
        plot_level(chart, level * step, label);
    }
}

void plot_start_block(const plot *chart, uint32_t first, uint32_t last, double low, double high,
                      size_t color) {
    fprintf(chart->stream,
            "<a href=\"#node%u\"><rect class=\"c%zu\" x=\"%.2f\" y=\"%.2f\" width=\"%.2f\" "
            "height=\"%.2f\"><title>",
            first, color, plot_x(chart, first), plot_y(chart, high),
            plot_x(chart, last + 1.0) - plot_x(chart, first),
            plot_y(chart, low) - plot_y(chart, high));
}
