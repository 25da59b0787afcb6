// An SVG chart with a model's nodes along the bottom. The caller ends it with "</svg>".

#ifndef MIDGE_CLI_PROFILE_PLOT_H
#define MIDGE_CLI_PROFILE_PLOT_H

#include <stdint.h>
#include <stdio.h>

enum { PLOT_TOP_MARGIN = 26 };

typedef struct plot {
    FILE *stream;
    int height;
    uint32_t nodes;
    double top_value; // Above 0.
} plot;

double plot_x(const plot *chart, double node);
double plot_y(const plot *chart, double value);

void plot_start(const plot *chart, const char *id, const char *description);

// A horizontal line with its label.
void plot_level(const plot *chart, double value, const char *label);

// Raises `top_value` to a round number, and starts the chart with levels up to that.
void plot_start_in_percent(plot *chart, const char *id, const char *description);

// Starts a rectangle that links to the element "node<first>". The caller writes its tooltip, and
// then PLOT_END_OF_BLOCK.
void plot_start_block(const plot *chart, uint32_t first, uint32_t last, double low, double high,
                      size_t color);

#define PLOT_END_OF_BLOCK "</title></rect></a>\n"

#endif
