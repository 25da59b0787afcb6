// Scaled dot-product attention on float32 tensors of any layout. For each row of queries:
//
//     scores = scale * (the query's dot product with each key)
//     scores = cap * tanh(scores / cap)            if there is a cap
//     scores = scores + mask                       or a boolean mask replaces some with `fill`
//     output = the sum of the values, weighted by softmax(beta * scores)
//
// The layout is a list of axes, each with a stride in every tensor. The first three are the keys,
// the elements of a query or key, and the elements of a value or output. Each position along the
// others, such as batch, head and token, is one *row*. A stride of 0 repeats a tensor along an
// axis, as when several heads share their keys.

#ifndef MIDGE_STEPS_NN_ATTENTION_H
#define MIDGE_STEPS_NN_ATTENTION_H

#include "steps/step.h"

// The operands. The mask is optional.
enum {
    MIDGE_ATTENTION_QUERY,
    MIDGE_ATTENTION_KEY,
    MIDGE_ATTENTION_VALUE,
    MIDGE_ATTENTION_MASK,
    MIDGE_ATTENTION_OUTPUT,
    MIDGE_ATTENTION_TENSORS,
    MIDGE_ATTENTION_SCRATCH = MIDGE_ATTENTION_TENSORS,
    MIDGE_ATTENTION_OPERANDS
};

enum {
    MIDGE_AXIS_OF_KEYS,
    MIDGE_AXIS_OF_DEPTH,
    MIDGE_AXIS_OF_VALUE_DEPTH,
    MIDGE_FIRST_ROW_AXIS,
    MIDGE_MAX_ATTENTION_AXES = 12
};

typedef struct midge_attention_axis {
    int32_t extent;
    int32_t strides[MIDGE_ATTENTION_TENSORS]; // In elements.
} midge_attention_axis;

typedef struct midge_attention_params {
    float scale;
    float cap; // 0 for none.
    float beta;
    float fill;
    bool is_mask_boolean;
    bool fills_where; // `fill` replaces a score where a boolean mask has this value.
    int32_t axis_count;
    // Last, so that the plan can omit unused axes.
    midge_attention_axis axes[MIDGE_MAX_ATTENTION_AXES];
} midge_attention_params;

// Its scratch has a float for each key.
extern const midge_step_kind midge_step_attention;

static inline size_t midge_attention_unused_bytes(const midge_attention_params *params) {
    return (size_t)(MIDGE_MAX_ATTENTION_AXES - params->axis_count) * sizeof params->axes[0];
}

static inline size_t midge_attention_mask_size(const midge_attention_params *params) {
    return params->is_mask_boolean ? 1 : sizeof(float);
}

// Where a row starts in each tensor.
typedef struct midge_attention_row {
    const float *query;
    const float *keys;
    const float *values;
    const uint8_t *mask; // NULL if there is none.
    float *output;
} midge_attention_row;

// Iterates over the rows. The first row axis varies fastest.
typedef struct midge_attention_cursor {
    const midge_attention_params *params;
    midge_attention_row start; // The start of each tensor.
    size_t offsets[MIDGE_ATTENTION_TENSORS];
    int32_t positions[MIDGE_MAX_ATTENTION_AXES];
} midge_attention_cursor;

midge_attention_cursor midge_attention_cursor_at(const midge_call *call,
                                                 const midge_attention_params *params,
                                                 uint32_t row);

// Returns the cursor's row, and moves to the next.
static inline midge_attention_row midge_take_attention_row(midge_attention_cursor *cursor) {
    const midge_attention_params *params = cursor->params;
    size_t *offsets = cursor->offsets;
    midge_attention_row row = cursor->start;
    row.query += offsets[MIDGE_ATTENTION_QUERY];
    row.keys += offsets[MIDGE_ATTENTION_KEY];
    row.values += offsets[MIDGE_ATTENTION_VALUE];
    row.output += offsets[MIDGE_ATTENTION_OUTPUT];
    if (row.mask)
        row.mask += offsets[MIDGE_ATTENTION_MASK] * midge_attention_mask_size(params);
    for (int32_t i = MIDGE_FIRST_ROW_AXIS; i < params->axis_count; i++) {
        const midge_attention_axis *axis = &params->axes[i];
        const bool wraps = ++cursor->positions[i] == axis->extent;
        const int32_t steps = wraps ? 1 - axis->extent : 1;
        for (size_t tensor = 0; tensor < MIDGE_ATTENTION_TENSORS; tensor++)
            offsets[tensor] += (size_t)steps * (size_t)axis->strides[tensor];
        if (!wraps)
            break;
        cursor->positions[i] = 0;
    }
    return row;
}

// Masks `count` scores of a row: adds a float mask to the scores, or replaces those that a boolean
// mask selects with `fill`.
void midge_mask_scores(const midge_attention_params *params, const void *mask, int32_t count,
                       float *scores);

#endif
