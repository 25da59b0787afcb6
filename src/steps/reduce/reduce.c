#include "steps/reduce/reduce.h"

#include <float.h>
#include <math.h>

// The inputs of one output, a row at a time:
//
//     for (rows row = ...; !row.at.done; midge_cursor_next(&row.at))
//         for (int32_t i = 0; i < row.length; i++)
//             ... input[index_in(&row, i)] ...
typedef struct {
    midge_cursor at;
    int32_t length;
    int32_t stride;
} rows;

static size_t index_in(const rows *row, int32_t position) {
    return (size_t)(row->at.offsets[0] + (ptrdiff_t)position * row->stride);
}

static rows rows_of(const midge_loop *loop) {
    return (rows){midge_cursor_start(loop), loop->axes[0].extent, loop->axes[0].strides[0]};
}

// Computes output number `output`.
typedef void reducer(const midge_call *call, rows row, size_t output);

static midge_status reduce_each(const midge_call *call, const midge_reduction *reduction,
                                reducer *reduce) {
    rows inputs = rows_of(&reduction->inputs);
    size_t output = 0;
    for (rows row = rows_of(&reduction->outputs); !row.at.done; midge_cursor_next(&row.at)) {
        for (int32_t i = 0; i < row.length && midge_should_continue(call); i++) {
            inputs.at.offsets[0] = (ptrdiff_t)index_in(&row, i);
            reduce(call, inputs, output++);
        }
    }
    return MIDGE_OK;
}

// Sums --------------------------------------------------------------------------------------------

static void sum_f32(const midge_call *call, rows row, size_t output) {
    const midge_sum_params *params = call->params;
    const float *input = midge_call_operand(call, 0);
    float sum = 0.0f;
    for (; !row.at.done; midge_cursor_next(&row.at)) {
        for (int32_t i = 0; i < row.length; i++)
            sum += input[index_in(&row, i)];
    }
    ((float *)midge_call_operand(call, 1))[output] = sum / (float)params->divisor;
}

static void sum_q8(const midge_call *call, rows row, size_t output) {
    const midge_sum_params *params = call->params;
    const uint8_t *input = midge_call_operand(call, 0);
    int64_t sum = 0;
    for (; !row.at.done; midge_cursor_next(&row.at)) {
        for (int32_t i = 0; i < row.length; i++)
            sum += midge_q8_load(input[index_in(&row, i)], params->input);
    }
    ((uint8_t *)midge_call_operand(call, 1))[output] =
        midge_q8_store(midge_rescale_sum(sum, params->multiplier), params->output);
}

static void sum_q16(const midge_call *call, rows row, size_t output) {
    const midge_sum_params *params = call->params;
    const int16_t *input = midge_call_operand(call, 0);
    int64_t sum = 0;
    for (; !row.at.done; midge_cursor_next(&row.at)) {
        for (int32_t i = 0; i < row.length; i++)
            sum += input[index_in(&row, i)];
    }
    ((int16_t *)midge_call_operand(call, 1))[output] =
        (int16_t)midge_clamp(midge_rescale_sum(sum, params->multiplier), INT16_MIN, INT16_MAX);
}

static midge_status run_sum_f32(const midge_call *call) {
    return reduce_each(call, &((const midge_sum_params *)call->params)->reduction, sum_f32);
}

static midge_status run_sum_q8(const midge_call *call) {
    return reduce_each(call, &((const midge_sum_params *)call->params)->reduction, sum_q8);
}

static midge_status run_sum_q16(const midge_call *call) {
    return reduce_each(call, &((const midge_sum_params *)call->params)->reduction, sum_q16);
}

const midge_step_kind midge_step_sum_f32 = {
    .run = run_sum_f32, .name = "sum_f32", .operand_count = 2};
const midge_step_kind midge_step_sum_q8 = {.run = run_sum_q8, .name = "sum_q8", .operand_count = 2};
const midge_step_kind midge_step_sum_q16 = {
    .run = run_sum_q16, .name = "sum_q16", .operand_count = 2};

// Extremes: each looks for the greatest key, and reverses the keys' order to find a minimum. ------

static void extreme_f32(const midge_call *call, rows row, size_t output) {
    const midge_extreme_params *params = call->params;
    const float *input = midge_call_operand(call, 0);
    const float sign = params->function == MIDGE_FOLD_MAX ? 1.0f : -1.0f;
    float best = row.at.done ? -FLT_MAX : NAN;
    bool has_nan = false; // A NaN makes the value NaN, but is skipped for the position.
    int32_t position = 0;
    for (int32_t passed = 0; !row.at.done; midge_cursor_next(&row.at), passed += row.length) {
        for (int32_t i = 0; i < row.length; i++) {
            const float key = sign * input[index_in(&row, i)];
            has_nan |= isnan(key) != 0;
            if (!(key <= best) && !isnan(key)) {
                best = key;
                position = passed + i;
            }
        }
    }
    void *outputs = midge_call_operand(call, 1);
    if (params->index_type)
        midge_store_integer((midge_type)params->index_type, outputs, output, position);
    else
        ((float *)outputs)[output] = has_nan ? NAN : sign * best;
}

static void extreme_q8(const midge_call *call, rows row, size_t output) {
    const midge_extreme_params *params = call->params;
    const uint8_t *input = midge_call_operand(call, 0);
    const int32_t flip =
        (params->type == MIDGE_INT8 ? 0x80 : 0) ^ (params->function == MIDGE_FOLD_MAX ? 0 : 0xFF);
    int32_t best = 0;
    int32_t position = 0;
    for (int32_t passed = 0; !row.at.done; midge_cursor_next(&row.at), passed += row.length) {
        for (int32_t i = 0; i < row.length; i++) {
            const int32_t key = input[index_in(&row, i)] ^ flip;
            if (key > best) {
                best = key;
                position = passed + i;
            }
        }
    }
    void *outputs = midge_call_operand(call, 1);
    if (params->index_type)
        midge_store_integer((midge_type)params->index_type, outputs, output, position);
    else
        ((uint8_t *)outputs)[output] = (uint8_t)(best ^ flip);
}

static void extreme_integer(const midge_call *call, rows row, size_t output) {
    const midge_extreme_params *params = call->params;
    const void *input = midge_call_operand(call, 0);
    const int64_t flip = params->function == MIDGE_FOLD_MAX ? 0 : -1;
    int64_t best = INT64_MIN;
    int32_t position = 0;
    for (int32_t passed = 0; !row.at.done; midge_cursor_next(&row.at), passed += row.length) {
        for (int32_t i = 0; i < row.length; i++) {
            const int64_t key =
                midge_load_integer((midge_type)params->type, input, index_in(&row, i)) ^ flip;
            if (key > best) {
                best = key;
                position = passed + i;
            }
        }
    }
    midge_store_integer((midge_type)params->index_type, midge_call_operand(call, 1), output,
                        position);
}

static midge_status run_extreme_f32(const midge_call *call) {
    return reduce_each(call, &((const midge_extreme_params *)call->params)->reduction, extreme_f32);
}

static midge_status run_extreme_q8(const midge_call *call) {
    return reduce_each(call, &((const midge_extreme_params *)call->params)->reduction, extreme_q8);
}

static midge_status run_extreme_integer(const midge_call *call) {
    return reduce_each(call, &((const midge_extreme_params *)call->params)->reduction,
                       extreme_integer);
}

const midge_step_kind midge_step_extreme_f32 = {
    .run = run_extreme_f32, .name = "extreme_f32", .operand_count = 2};
const midge_step_kind midge_step_extreme_q8 = {
    .run = run_extreme_q8, .name = "extreme_q8", .operand_count = 2};
const midge_step_kind midge_step_extreme_integer = {
    .run = run_extreme_integer, .name = "extreme_integer", .operand_count = 2};

// The rest ----------------------------------------------------------------------------------------

static void quantized_product(const midge_call *call, rows row, size_t output) {
    const midge_product_params *params = call->params;
    const midge_type type = (midge_type)params->type;
    const void *input = midge_call_operand(call, 0);
    int64_t product = 1;
    for (bool is_first = true; !row.at.done; midge_cursor_next(&row.at)) {
        for (int32_t i = 0; i < row.length; i++, is_first = false) {
            product *=
                midge_load_integer(type, input, index_in(&row, i)) - params->input_zero_point;
            product = is_first ? product : midge_rescale_wide(product, params->multiplier);
        }
    }
    product = (int64_t)midge_rescale_wide(product, params->multiplier) + params->output_zero_point;
    const int64_t lowest = midge_type_lowest(type);
    const int64_t highest = (int64_t)midge_type_highest(type);
    midge_store_integer(type, midge_call_operand(call, 1), output,
                        MIDGE_MAX(lowest, MIDGE_MIN(product, highest)));
}

// The commonest windowed reductions, which are several times faster without midge_fold.
static float fold_row_f32(midge_fold_function function, float total, const float *input,
                          const rows *row) {
    for (int32_t i = 0; i < row->length; i++) {
        const float next = input[index_in(row, i)];
        total = function == MIDGE_FOLD_ADD ? total + next : MIDGE_MAXIMUM(next, total);
    }
    return total;
}

static void fold(const midge_call *call, rows row, size_t output) {
    const midge_fold_params *params = call->params;
    const midge_fold_function function = (midge_fold_function)params->function;
    const midge_type type = (midge_type)params->type;
    const void *input = midge_call_operand(call, 0);
    const void *initial = midge_call_operand(call, 1);
    midge_number result =
        initial ? midge_load_number(type, initial, 0) : midge_fold_identity(function, type);
    for (; !row.at.done; midge_cursor_next(&row.at)) {
        if (type == MIDGE_FLOAT32 && (function == MIDGE_FOLD_ADD || function == MIDGE_FOLD_MAX)) {
            result.real = (double)fold_row_f32(function, (float)result.real, input, &row);
            continue;
        }
        for (int32_t i = 0; i < row.length; i++)
            result = midge_fold(function, type, result,
                                midge_load_number(type, input, index_in(&row, i)));
    }
    if (params->divisor > 1)
        result.integer /= params->divisor;
    midge_store_number(type, midge_call_operand(call, 2), output, result);
}

static midge_status run_quantized_product(const midge_call *call) {
    return reduce_each(call, &((const midge_product_params *)call->params)->reduction,
                       quantized_product);
}

static midge_status run_fold(const midge_call *call) {
    return reduce_each(call, &((const midge_fold_params *)call->params)->reduction, fold);
}

const midge_step_kind midge_step_quantized_product = {
    .run = run_quantized_product, .name = "quantized_product", .operand_count = 2};
const midge_step_kind midge_step_fold = {.run = run_fold, .name = "fold", .operand_count = 3};
