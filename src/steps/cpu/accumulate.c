// The substitutes for CUMSUM and the segment operators. They add in the reference's order, in plain
// loops for each type that the compiler can turn into vector code.

#include "steps/reduce/accumulate.h"

#include <math.h>
#include <string.h>

#include "base/shape.h"
#include "base/type.h"
#include "steps/cpu/substitutes.h"
#include "steps/reduce/cumsum.h"

// Running totals ----------------------------------------------------------------------------------

enum { MOST_LINES = 256, FEW_LINES = 4 };

// Several lines of `length` elements, whose totals run side by side. Offsets count elements.
typedef struct {
    const void *input;
    void *output;
    ptrdiff_t first;
    ptrdiff_t length;
    ptrdiff_t step;
    bool exclusive;
} summed_lines;

#define ACCUMULATE(type)                                                                           \
    do {                                                                                           \
        type totals[MOST_LINES];                                                                   \
        for (ptrdiff_t line = 0; line < count; line++)                                             \
            totals[line] = 0;                                                                      \
        for (ptrdiff_t i = 0; i < job.length; i++) {                                               \
            const type *input = (const type *)job.input + job.first + i * job.step;                \
            for (ptrdiff_t line = 0; line < count; line++) {                                       \
                const type before = totals[line];                                                  \
                totals[line] += input[line * spacing];                                             \
                ((type *)job.output)[job.first + i * job.step + line * spacing] =                  \
                    job.exclusive ? before : totals[line];                                         \
            }                                                                                      \
        }                                                                                          \
    } while (0)

static MIDGE_ALWAYS_INLINE void accumulate_lines(midge_type type, const summed_lines job,
                                                 ptrdiff_t count, ptrdiff_t spacing) {
    if (type == MIDGE_FLOAT32)
        ACCUMULATE(float);
    else if (type == MIDGE_INT32)
        ACCUMULATE(uint32_t);
    else
        ACCUMULATE(uint64_t);
}

static midge_status run_cumsum(const midge_call *call) {
    const midge_cumsum_params *params = call->params;
    const midge_type type = (midge_type)params->type;
    const midge_shape *shape = &params->shape;
    const int64_t listed = midge_load_integer(params->axis_type, midge_call_operand(call, 1), 0);
    if (listed < -shape->rank || listed >= shape->rank)
        return midge_step_cumsum_integer.run(call); // It reports the error.

    const int32_t axis = (int32_t)listed + (listed < 0 ? shape->rank : 0);
    const ptrdiff_t length = shape->dims[axis], blocks = midge_shape_product(shape, 0, axis);
    const ptrdiff_t columns = midge_shape_product(shape, axis + 1, shape->rank);
    const ptrdiff_t start = params->reverse ? (length - 1) * columns : 0;
    summed_lines job = {midge_call_operand(call, 0), midge_call_operand(call, 2), .length = length,
                        .step = params->reverse ? -columns : columns,
                        .exclusive = params->exclusive};
    ptrdiff_t block = 0;
    // Along the last axis, a few lines together hide the latency of each addition.
    for (; columns == 1 && block + FEW_LINES <= blocks; block += FEW_LINES) {
        job.first = block * length + start;
        accumulate_lines(type, job, FEW_LINES, length);
    }
    for (; block < blocks; block++) {
        for (ptrdiff_t column = 0, count; column < columns; column += count) {
            job.first = block * length * columns + column + start;
            count = columns < FEW_LINES ? 1 : MIDGE_MIN(columns - column, MOST_LINES);
            if (count == 1)
                accumulate_lines(type, job, 1, 1);
            else
                accumulate_lines(type, job, count, 1);
        }
    }
    return MIDGE_OK;
}

const midge_substitute midge_vector_cumsum_f32 = {
    &midge_step_cumsum_f32, {run_cumsum, "vector_cumsum_f32", .operand_count = 3}};
const midge_substitute midge_vector_cumsum_integer = {
    &midge_step_cumsum_integer, {run_cumsum, "vector_cumsum_integer", .operand_count = 3}};

// Segments ----------------------------------------------------------------------------------------

static MIDGE_ALWAYS_INLINE float fold_floats(midge_fold_function function, float total,
                                             float next) {
    if (function == MIDGE_FOLD_ADD || function == MIDGE_FOLD_MUL)
        return function == MIDGE_FOLD_ADD ? total + next : total * next;
    const bool wins =
        (function == MIDGE_FOLD_MAX ? next > total : next < total) | (isnan(next) != 0);
    return wins ? next : total;
}

static MIDGE_ALWAYS_INLINE int32_t fold_words(midge_fold_function function, int32_t total,
                                              int32_t next) {
    if (function == MIDGE_FOLD_ADD)
        return (int32_t)((uint32_t)total + (uint32_t)next);
    if (function == MIDGE_FOLD_MUL)
        return (int32_t)((uint32_t)total * (uint32_t)next);
    return function == MIDGE_FOLD_MAX ? MIDGE_MAX(total, next) : MIDGE_MIN(total, next);
}

static MIDGE_ALWAYS_INLINE void fold_into_segments(midge_fold_function function,
                                                   const midge_segment_params params,
                                                   const void *restrict input,
                                                   const int32_t *segments, void *restrict output) {
    const size_t length = (size_t)params.row_length;
    for (size_t row = 0; row < (size_t)params.rows; row++) {
        if (segments[row] < 0)
            continue;
        const size_t from = row * length, to = (size_t)segments[row] * length;
        if (params.type == MIDGE_FLOAT32) {
            float *totals = (float *)output + to;
            for (size_t i = 0; i < length; i++)
                totals[i] = fold_floats(function, totals[i], ((const float *)input)[from + i]);
        } else {
            int32_t *totals = (int32_t *)output + to;
            for (size_t i = 0; i < length; i++)
                totals[i] = fold_words(function, totals[i], ((const int32_t *)input)[from + i]);
        }
    }
}

static midge_status run_segments(const midge_call *call) {
    const midge_segment_params params = *(const midge_segment_params *)call->params;
    const midge_fold_function function = (midge_fold_function)params.function;
    const uint8_t *input = midge_call_operand(call, 0);
    const int32_t *segments = midge_call_operand(call, 1);
    uint8_t *output = midge_call_operand(call, 2);
    bool has_stray = false;
    for (int32_t row = 0; row < params.rows; row++)
        has_stray |= segments[row] >= params.segments;
    if (has_stray)
        return midge_step_fold_segments.run(call); // It reports the error.

    const size_t row_bytes = (size_t)params.row_length * sizeof(int32_t);
    int32_t identity;
    midge_store_number((midge_type)params.type, &identity, 0,
                       midge_fold_identity(function, (midge_type)params.type));
    for (size_t i = 0; i < (size_t)params.segments * row_bytes; i += sizeof identity)
        memcpy(output + i, &identity, sizeof identity);
    if (function == MIDGE_FOLD_ADD) {
        fold_into_segments(MIDGE_FOLD_ADD, params, input, segments, output);
    } else if (function == MIDGE_FOLD_MUL) {
        fold_into_segments(MIDGE_FOLD_MUL, params, input, segments, output);
    } else {
        // As in the reference step, a segment that has rows starts from one of them.
        for (size_t row = 0; row < (size_t)params.rows; row++) {
            if (segments[row] >= 0)
                memcpy(output + (size_t)segments[row] * row_bytes, input + row * row_bytes,
                       row_bytes);
        }
        if (function == MIDGE_FOLD_MAX)
            fold_into_segments(MIDGE_FOLD_MAX, params, input, segments, output);
        else
            fold_into_segments(MIDGE_FOLD_MIN, params, input, segments, output);
    }
    return MIDGE_OK;
}

const midge_substitute midge_vector_fold_segments = {
    &midge_step_fold_segments, {run_segments, "vector_fold_segments", .operand_count = 3}};
