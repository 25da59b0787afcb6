// A detector's outputs, seen as its family's table of candidates.

#ifndef MIDGE_CLI_DETECTORS_CANDIDATE_TABLE_H
#define MIDGE_CLI_DETECTORS_CANDIDATE_TABLE_H

#include "detectors/family.h"
#include "results/grid.h"

enum { BOX_COLUMNS = 4, MAX_DETECTOR_OUTPUTS = 2 };

// The outputs are the caller's, and must outlive this.
typedef struct candidate_table {
    const detector_head *head;
    const int *strides; // The pyramid that fits, or NULL.
    pixel_grid input;
    detector_counts counts;

    const midge_tensor *values;
    size_t rows;
    size_t columns;
    bool is_transposed;  // The tensor is [1, columns, rows].
    size_t extra_column; // The first after the scores.

    const midge_tensor *logits;     // For SCORES_AS_LOGITS.
    const midge_tensor *prototypes; // Each mask is a weighted sum of these channels. May be NULL.
    pixel_grid prototype_grid;
} candidate_table;

// Returns whether the outputs have the family's shapes, for an input of that size. It does not read
// their data.
bool candidate_table_fit(const detector_family *family, detector_counts counts, pixel_grid input,
                         const midge_tensor *outputs, size_t output_count, candidate_table *table);

double candidate_value(const candidate_table *table, size_t row, size_t column);

typedef struct grid_cell {
    int x;
    int y;
    int stride; // The cell's side, in pixels of the input.
} grid_cell;

// The cell that a row belongs to. The table must have strides.
grid_cell candidate_cell(const candidate_table *table, size_t row);

#endif
