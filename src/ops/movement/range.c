// RANGE. The values of its inputs decide the output's size, so `prepare` computes the output.

#include <math.h>

#include "numeric/real.h"
#include "ops/op.h"

enum { START, LIMIT, DELTA, RANGE_INPUTS };

static midge_status refuse_range(midge_node *node) {
    return midge_invalid(node, "has a delta that does not lead from its start to its limit");
}

// Callers saturate a count that is too large, and the shape check here then refuses it.
static midge_status give_vector(midge_node *node, midge_type type, int32_t count, void **data) {
    return midge_node_give_output(node, 0, type, &(midge_shape){1, {count}}, 0, data);
}

// The arithmetic is unsigned, because the distance between two int64s may not fit an int64.
static midge_status give_integer_range(midge_node *node, const midge_tensor *inputs) {
    const midge_type type = inputs[START].type;
    const int64_t start = midge_load_integer(type, inputs[START].data, 0);
    const int64_t limit = midge_load_integer(type, inputs[LIMIT].data, 0);
    const int64_t delta = midge_load_integer(type, inputs[DELTA].data, 0);
    if (delta == 0 || (delta > 0 ? start > limit : start < limit))
        return refuse_range(node);
    const uint64_t distance = (uint64_t)MIDGE_MAX(start, limit) - (uint64_t)MIDGE_MIN(start, limit);
    const uint64_t step = delta > 0 ? (uint64_t)delta : 0 - (uint64_t)delta;
    const uint64_t count = distance / step + (distance % step != 0);

    void *data;
    MIDGE_TRY(give_vector(node, type, (int32_t)MIDGE_MIN(count, INT32_MAX), &data));
    for (size_t i = 0; type == MIDGE_INT32 && i < count; i++)
        ((uint32_t *)data)[i] = (uint32_t)start + (uint32_t)i * (uint32_t)delta;
    for (size_t i = 0; type == MIDGE_INT64 && i < count; i++)
        ((uint64_t *)data)[i] = (uint64_t)start + i * (uint64_t)delta;
    return MIDGE_OK;
}

static midge_status give_floats(midge_node *node, const midge_tensor *inputs) {
    float value = midge_load_float(MIDGE_FLOAT32, inputs[START].data, 0);
    const float limit = midge_load_float(MIDGE_FLOAT32, inputs[LIMIT].data, 0);
    const float delta = midge_load_float(MIDGE_FLOAT32, inputs[DELTA].data, 0);
    if (!(delta > 0.0f && value <= limit) && !(delta < 0.0f && value >= limit))
        return refuse_range(node);
    const float steps = ceilf((limit - value) / delta);
    const int32_t count = steps < (float)INT32_MAX ? (int32_t)steps : INT32_MAX;

    void *data;
    MIDGE_TRY(give_vector(node, MIDGE_FLOAT32, count, &data));
    for (int32_t i = 0; i < count; i++) {
        ((float *)data)[i] = value;
        value += delta; // Rounding errors add up, as they do in LiteRT.
    }
    return MIDGE_OK;
}

static midge_status prepare_range(midge_node *node) {
    midge_tensor inputs[RANGE_INPUTS];
    for (uint32_t i = 0; i < RANGE_INPUTS; i++) {
        inputs[i] = midge_node_input(node, i);
        MIDGE_TRY(midge_expect_type(node, &inputs[i], inputs[START].type));
        MIDGE_TRY(midge_expect_count(node, &inputs[i], 1));
        MIDGE_TRY(midge_node_read(node, &inputs[i]));
    }
    return inputs[START].type == MIDGE_FLOAT32 ? give_floats(node, inputs)
                                               : give_integer_range(node, inputs);
}

static const midge_op_def range_def = {
    TFL_OP_RANGE, {RANGE_INPUTS, RANGE_INPUTS, 1}, .prepare = prepare_range};

const midge_operator midge_op_range = {&range_def, .types = MIDGE_SET_F32 | MIDGE_SET(MIDGE_INT32) |
                                                            MIDGE_SET(MIDGE_INT64)};
