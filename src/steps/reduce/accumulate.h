// Reference steps that combine each input into the output element that an index selects.

#ifndef MIDGE_STEPS_REDUCE_ACCUMULATE_H
#define MIDGE_STEPS_REDUCE_ACCUMULATE_H

#include "steps/reduce/number.h"
#include "steps/step.h"

typedef struct midge_segment_params {
    int32_t function;
    int32_t type;
    int32_t rows;     // The number of input rows.
    int32_t segments; // The number of output rows. Each starts as the function's identity.
    int32_t row_length;
} midge_segment_params;

// Operands: input, an int32 segment for each row, output. A negative segment leaves the row out.
extern const midge_step_kind midge_step_fold_segments;

// One axis of the updates. It either runs within a window, along an axis of the output, or steps
// from one window to the next.
typedef struct midge_update_axis {
    int32_t extent;
    int32_t output_axis;  // -1 for an axis that steps between windows.
    int32_t index_stride; // The stride in the indices, or 0 for an axis within a window.
} midge_update_axis;

typedef struct midge_window_scatter_params {
    int32_t function;
    int32_t type;
    int32_t index_type;
    midge_shape output;
    int32_t update_count;
    int32_t update_rank;
    midge_update_axis update_axes[MIDGE_MAX_RANK];
    // A vector of indices says where a window starts, on these axes of the output.
    int32_t vector_length;
    int32_t vector_stride;
    int32_t vector_axes[MIDGE_MAX_RANK];
} midge_window_scatter_params;

// Operands: indices, updates, and the output, which already holds its initial values. An update
// that falls outside the output is skipped.
extern const midge_step_kind midge_step_scatter_windows;

#endif
