#include "steps/reduce/cumsum.h"

#include "base/error.h"
#include "base/shape.h"
#include "base/type.h"

// The elements of one running total, in the order that they are added.
typedef struct {
    size_t index;
    size_t stride; // A negative stride relies on unsigned wrap-around.
    int32_t left;
} summed_line;

typedef void accumulator(const midge_cumsum_params *params, summed_line at, const void *input,
                         void *output);

static midge_status accumulate_lines(const midge_call *call, accumulator *accumulate) {
    const midge_cumsum_params *params = call->params;
    const midge_shape *shape = &params->shape;
    const int64_t listed = midge_load_integer(params->axis_type, midge_call_operand(call, 1), 0);
    if (listed < -shape->rank || listed >= shape->rank)
        return midge_fail(call->context->error, MIDGE_ERROR_MODEL,
                          "the input has rank %d, and so no axis %lld", (int)shape->rank,
                          (long long)listed);

    const int32_t axis = (int32_t)listed + (listed < 0 ? shape->rank : 0);
    const int32_t length = shape->dims[axis];
    const size_t stride = (size_t)midge_shape_product(shape, axis + 1, shape->rank);
    const size_t count = (size_t)midge_shape_count(shape), span = (size_t)length * stride;
    for (size_t block = 0; block < count; block += span) {
        for (size_t first = block; first < block + stride; first++) {
            const summed_line at = params->reverse
                                       ? (summed_line){first + span - stride, 0 - stride, length}
                                       : (summed_line){first, stride, length};
            accumulate(params, at, midge_call_operand(call, 0), midge_call_operand(call, 2));
        }
    }
    return MIDGE_OK;
}

static void accumulate_f32(const midge_cumsum_params *params, summed_line at, const void *input,
                           void *output) {
    for (float total = 0.0f; at.left--; at.index += at.stride) {
        const float before = total;
        total += ((const float *)input)[at.index];
        ((float *)output)[at.index] = params->exclusive ? before : total;
    }
}

static void accumulate_q8(const midge_cumsum_params *params, summed_line at, const void *input,
                          void *output) {
    for (int64_t total = 0; at.left--; at.index += at.stride) {
        const int64_t before = total;
        total += midge_q8_load(((const uint8_t *)input)[at.index], params->input);
        const int64_t wide = (params->exclusive ? before : total) * (1 << MIDGE_CUMSUM_SHIFT);
        ((uint8_t *)output)[at.index] =
            midge_q8_store(midge_rescale_sum(wide, params->multiplier), params->output);
    }
}

static void accumulate_integers(const midge_cumsum_params *params, summed_line at,
                                const void *input, void *output) {
    for (uint64_t total = 0; at.left--; at.index += at.stride) {
        const uint64_t before = total;
        total += (uint64_t)midge_load_integer(params->type, input, at.index);
        midge_store_integer(params->type, output, at.index,
                            (int64_t)(params->exclusive ? before : total));
    }
}

static midge_status run_cumsum_f32(const midge_call *call) {
    return accumulate_lines(call, accumulate_f32);
}

static midge_status run_cumsum_q8(const midge_call *call) {
    return accumulate_lines(call, accumulate_q8);
}

static midge_status run_integer(const midge_call *call) {
    return accumulate_lines(call, accumulate_integers);
}

const midge_step_kind midge_step_cumsum_f32 = {
    .run = run_cumsum_f32, .name = "cumsum_f32", .operand_count = 3};
const midge_step_kind midge_step_cumsum_q8 = {
    .run = run_cumsum_q8, .name = "cumsum_q8", .operand_count = 3};
const midge_step_kind midge_step_cumsum_integer = {
    .run = run_integer, .name = "cumsum_integer", .operand_count = 3};
