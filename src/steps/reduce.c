#include "steps/reduce.h"

#include "base/type.h"

// Computes output number `output` from the inputs that start at element `first`.
typedef void reducer(const midge_call *call, ptrdiff_t first, size_t output);

static midge_status reduce_each(const midge_call *call, const midge_reduction *reduction,
                                reducer *reduce) {
    const midge_loop *loop = &reduction->outputs;
    size_t output = 0;
    for (midge_cursor at = midge_cursor_start(loop); !at.done; midge_cursor_next(&at)) {
        for (ptrdiff_t i = 0; i < loop->axes[0].extent; i++)
            reduce(call, at.offsets[0] + i * loop->axes[0].strides[0], output++);
    }
    return MIDGE_OK;
}

static void mean_f32(const midge_call *call, ptrdiff_t first, size_t output) {
    const midge_mean_params *params = call->params;
    const midge_loop *loop = &params->reduction.inputs;
    const float *input = midge_call_operand(call, 0);
    float sum = 0.0f;
    for (midge_cursor at = midge_cursor_start(loop); !at.done; midge_cursor_next(&at)) {
        for (ptrdiff_t i = 0; i < loop->axes[0].extent; i++)
            sum += input[first + at.offsets[0] + i * loop->axes[0].strides[0]];
    }
    ((float *)midge_call_operand(call, 1))[output] = sum / (float)params->count;
}

static void mean_q8(const midge_call *call, ptrdiff_t first, size_t output) {
    const midge_mean_params *params = call->params;
    const midge_loop *loop = &params->reduction.inputs;
    const uint8_t *input = midge_call_operand(call, 0);
    int64_t sum = 0;
    for (midge_cursor at = midge_cursor_start(loop); !at.done; midge_cursor_next(&at)) {
        for (ptrdiff_t i = 0; i < loop->axes[0].extent; i++)
            sum += midge_q8_load(input[first + at.offsets[0] + i * loop->axes[0].strides[0]],
                                 params->input);
    }
    // Only a mean of over eight million inputs can get here, and it has precision to spare.
    midge_multiplier multiplier = params->multiplier;
    for (; sum != (int32_t)sum; sum /= 2)
        multiplier.exponent = MIDGE_MIN(multiplier.exponent + 1, 31);
    ((uint8_t *)midge_call_operand(call, 1))[output] =
        midge_q8_store(midge_rescale((int32_t)sum, multiplier), params->output);
}

// Every type that can be folded fits in one of these.
typedef union {
    int64_t integer;
    double real;
} number;

static number load_number(midge_type type, const void *array, ptrdiff_t index) {
    if (type == MIDGE_FLOAT32)
        return (number){.real = (double)((const float *)array)[index]};
    if (type == MIDGE_FLOAT64)
        return (number){.real = ((const double *)array)[index]};
    return (number){.integer = midge_load_integer(type, array, (size_t)index)};
}

static int64_t combine_integers(midge_fold_function function, int64_t a, int64_t b) {
    switch (function) {
    case MIDGE_FOLD_ADD:
        return (int64_t)((uint64_t)a + (uint64_t)b);
    case MIDGE_FOLD_MUL:
        return (int64_t)((uint64_t)a * (uint64_t)b);
    case MIDGE_FOLD_MIN:
        return MIDGE_MIN(a, b);
    case MIDGE_FOLD_MAX:
        return MIDGE_MAX(a, b);
    case MIDGE_FOLD_ALL:
        return a && b;
    default:
        return a || b;
    }
}

static double combine_reals(midge_fold_function function, double a, double b) {
    switch (function) {
    case MIDGE_FOLD_ADD:
        return a + b;
    case MIDGE_FOLD_MUL:
        return a * b;
    case MIDGE_FOLD_MIN:
        return a <= b ? a : b;
    case MIDGE_FOLD_MAX:
        return a >= b ? a : b;
    default:
        return (double)combine_integers(function, a != 0.0, b != 0.0);
    }
}

static number combine(midge_fold_function function, midge_type type, number a, number b) {
    // A double has bits enough that rounding through it gives float32's own sum or product.
    if (type == MIDGE_FLOAT32)
        return (number){.real = (double)(float)combine_reals(function, a.real, b.real)};
    if (type == MIDGE_FLOAT64)
        return (number){.real = combine_reals(function, a.real, b.real)};
    return (number){.integer = combine_integers(function, a.integer, b.integer)};
}

static void fold(const midge_call *call, ptrdiff_t first, size_t output) {
    const midge_fold_params *params = call->params;
    const midge_loop *loop = &params->reduction.inputs;
    const midge_type type = (midge_type)params->type;
    const void *input = midge_call_operand(call, 0);
    number result = load_number(type, midge_call_operand(call, 1), 0);
    for (midge_cursor at = midge_cursor_start(loop); !at.done; midge_cursor_next(&at)) {
        for (ptrdiff_t i = 0; i < loop->axes[0].extent; i++) {
            const ptrdiff_t index = first + at.offsets[0] + i * loop->axes[0].strides[0];
            result = combine((midge_fold_function)params->function, type, result,
                             load_number(type, input, index));
        }
    }

    void *outputs = midge_call_operand(call, 2);
    if (type == MIDGE_FLOAT32)
        ((float *)outputs)[output] = (float)result.real;
    else if (type == MIDGE_FLOAT64)
        ((double *)outputs)[output] = result.real;
    else
        midge_store_integer(type, outputs, output, result.integer);
}

static midge_status run_mean_f32(const midge_call *call) {
    return reduce_each(call, &((const midge_mean_params *)call->params)->reduction, mean_f32);
}

static midge_status run_mean_q8(const midge_call *call) {
    return reduce_each(call, &((const midge_mean_params *)call->params)->reduction, mean_q8);
}

static midge_status run_fold(const midge_call *call) {
    return reduce_each(call, &((const midge_fold_params *)call->params)->reduction, fold);
}

const midge_step_kind midge_step_mean_f32 = {
    .run = run_mean_f32, .name = "mean_f32", .operand_count = 2};
const midge_step_kind midge_step_mean_q8 = {
    .run = run_mean_q8, .name = "mean_q8", .operand_count = 2};
const midge_step_kind midge_step_fold = {.run = run_fold, .name = "fold", .operand_count = 3};
