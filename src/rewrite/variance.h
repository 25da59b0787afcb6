// The first half of a norm's pattern: the mean and the variance of each row of a tensor x. A row is
// all the elements along the last axes.

#ifndef MIDGE_REWRITE_VARIANCE_H
#define MIDGE_REWRITE_VARIANCE_H

#include "rewrite/match.h"

typedef struct midge_variance {
    midge_match match;
    midge_ir_tensor *x; // Before any reshapes.
    int32_t rows;
    int32_t depth;    // The length of a row, which is at least 2.
    bool is_centered; // If not, the "variance" is the mean of x * x, as in an RMS norm.
    float epsilon;    // It is added to the variance.
} midge_variance;

// Whether the tensor holds a variance for each row of some x. `found` has only its match so far.
bool midge_match_variance(midge_variance *found, midge_ir_tensor *tensor);

// Whether the tensor holds the mean of each row of x. If not, `found` stays as it was.
bool midge_match_row_mean(midge_variance *found, midge_ir_tensor *tensor);

// Whether broadcasting `input` to `output` repeats each element `repeats` times in a row, and then
// starts over as often as needed. One value for each row needs `depth` repeats, and a gain needs 1.
bool midge_broadcast_repeats(const midge_shape *input, const midge_shape *output, int32_t repeats);

#endif
