#include "steps/indexing/reverse_sequence.h"

#include <string.h>

#include "base/error.h"
#include "base/type.h"

static midge_status reverse(const midge_call *call, ptrdiff_t start, ptrdiff_t batch) {
    const midge_reverse_sequence_params *params = call->params;
    const uint8_t *input = (const uint8_t *)midge_call_operand(call, 0) + start;
    uint8_t *output = (uint8_t *)midge_call_operand(call, 1) + start;
    const int64_t length = midge_load_integer((midge_type)params->length_type,
                                              midge_call_operand(call, 2), (size_t)batch);
    if (length < 0 || length > params->extent)
        return midge_fail(call->context->error, MIDGE_ERROR_MODEL,
                          "a sequence has the length %lld, expected from 0 to %d",
                          (long long)length, (int)params->extent);
    for (ptrdiff_t to = 0; to < params->extent; to++) {
        const ptrdiff_t from = to < length ? (ptrdiff_t)length - 1 - to : to;
        memcpy(output + to * params->stride, input + from * params->stride, params->item_bytes);
    }
    return MIDGE_OK;
}

static midge_status run_reverse_sequence(const midge_call *call) {
    const midge_loop *loop = &((const midge_reverse_sequence_params *)call->params)->loop;
    const midge_axis row = loop->axes[0];
    for (midge_cursor at = midge_cursor_start(loop); !at.done; midge_cursor_next(&at)) {
        for (ptrdiff_t i = 0; i < row.extent; i++)
            MIDGE_TRY(reverse(call, at.offsets[0] + i * row.strides[0],
                              at.offsets[2] + i * row.strides[2]));
    }
    return MIDGE_OK;
}

const midge_step_kind midge_step_reverse_sequence = {
    .run = run_reverse_sequence, .name = "reverse_sequence", .operand_count = 3};
