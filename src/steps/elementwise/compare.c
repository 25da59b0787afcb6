#include "steps/elementwise/compare.h"

#include <string.h>

#include "numeric/real.h"
#include "steps/elementwise/batch.h"
#include "steps/elementwise/broadcast.h"

// This has no branches, because branches on data would be mispredicted.
static inline uint8_t holds(int32_t orders, bool is_less, bool is_equal, bool is_greater) {
    const int32_t order = is_less * MIDGE_ORDER_LESS | is_equal * MIDGE_ORDER_EQUAL |
                          is_greater * MIDGE_ORDER_GREATER |
                          !(is_less | is_equal | is_greater) * MIDGE_ORDER_NONE;
    return (orders & order) != 0;
}

static midge_status run_compare(const midge_call *call, midge_span_function *function) {
    const midge_compare_params *params = call->params;
    const size_t size = midge_type_size((midge_type)params->type);
    return midge_run_spans(call, &params->loop, (midge_span_sizes){size, size, 1}, function);
}

static midge_status compare_span_f32(const midge_span *span) {
    const int32_t orders = ((const midge_compare_params *)span->params)->orders;
    const size_t count = span->count;
    const float *a = span->a;
    const float *b = span->b;
    uint8_t *output = span->output;
    for (size_t i = 0; i < count; i++)
        output[i] = holds(orders, a[i] < b[i], a[i] == b[i], b[i] < a[i]);
    return MIDGE_OK;
}

static midge_status run_compare_f32(const midge_call *call) {
    return run_compare(call, compare_span_f32);
}

static inline float real_value(int32_t element, midge_compared format) {
    return format.scale * (float)(element - format.zero_point);
}

static midge_status compare_span_quantized(const midge_span *span) {
    const midge_compare_params *params = span->params;
    const size_t end = span->count;
    uint8_t *output = span->output;
    for (midge_batch at = midge_batch_from(0, end); at.count; at = midge_batch_after(at, end)) {
        int32_t a_values[MIDGE_BATCH];
        int32_t b_values[MIDGE_BATCH];
        midge_batch_load(at, (midge_type)params->type, span->a, a_values);
        midge_batch_load(at, (midge_type)params->type, span->b, b_values);
        for (size_t i = 0; i < at.count; i++) {
            const float a = real_value(a_values[i], params->a);
            const float b = real_value(b_values[i], params->b);
            *output++ = holds(params->orders, a < b, a == b, b < a);
        }
    }
    return MIDGE_OK;
}

static midge_status run_compare_quantized(const midge_call *call) {
    return run_compare(call, compare_span_quantized);
}

static midge_status span_any(const midge_span *span) {
    const midge_compare_params *params = span->params;
    const midge_type type = (midge_type)params->type;
    uint8_t *output = span->output;
    for (size_t i = 0; i < span->count; i++) {
        if (midge_type_in(type, MIDGE_SET_REAL)) {
            const double a = midge_load_real(type, span->a, i);
            const double b = midge_load_real(type, span->b, i);
            output[i] = holds(params->orders, a < b, a == b, b < a);
        } else {
            const int64_t a = midge_load_integer(type, span->a, i);
            const int64_t b = midge_load_integer(type, span->b, i);
            output[i] = holds(params->orders, a < b, a == b, b < a);
        }
    }
    return MIDGE_OK;
}

static midge_status run_compare_any(const midge_call *call) {
    return run_compare(call, span_any);
}

static MIDGE_ALWAYS_INLINE void select_elements(const midge_call *call, size_t size) {
    const midge_loop *loop = &((const midge_select_params *)call->params)->loop;
    const midge_axis row = loop->axes[0];
    const uint8_t *condition = midge_call_operand(call, 0);
    const uint8_t *sources[] = {NULL, midge_call_operand(call, 1), midge_call_operand(call, 2)};
    uint8_t *output = midge_call_operand(call, 3);
    for (midge_cursor at = midge_cursor_start(loop); !at.done; midge_cursor_next(&at)) {
        for (ptrdiff_t i = 0; i < row.extent; i++, output += size) {
            const size_t input = condition[at.offsets[0] + i * row.strides[0]] ? 1 : 2;
            const size_t index = (size_t)(at.offsets[input] + i * row.strides[input]);
            memcpy(output, sources[input] + index * size, size);
        }
    }
}

static midge_status run_select(const midge_call *call) {
    const size_t size = ((const midge_select_params *)call->params)->element_size;
    // A constant size lets the compiler turn memcpy into one move.
    if (size == 1)
        select_elements(call, 1);
    else if (size == 4)
        select_elements(call, 4);
    else
        select_elements(call, size);
    return MIDGE_OK;
}

const midge_step_kind midge_step_compare_f32 = {
    .run = run_compare_f32, .name = "compare_f32", .operand_count = 3};
const midge_step_kind midge_step_compare_quantized = {
    .run = run_compare_quantized, .name = "compare_quantized", .operand_count = 3};
const midge_step_kind midge_step_compare_any = {
    .run = run_compare_any, .name = "compare_any", .operand_count = 3};
const midge_step_kind midge_step_select = {.run = run_select, .name = "select", .operand_count = 4};
