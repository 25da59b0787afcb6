#include "steps/copy.h"

#include <string.h>

static MIDGE_ALWAYS_INLINE void copy_row(const uint8_t *from, uint8_t *to, midge_axis row,
                                         size_t run_bytes) {
    for (ptrdiff_t i = 0; i < row.extent; i++)
        memcpy(to + i * row.strides[1], from + i * row.strides[0], run_bytes);
}

static midge_status run_copy(const midge_call *call) {
    const midge_copy_params *params = call->params;
    const midge_axis row = params->loop.axes[0];
    const uint8_t *source = midge_call_operand(call, 0);
    uint8_t *destination = midge_call_operand(call, 1);

    for (midge_cursor at = midge_cursor_start(&params->loop); !at.done; midge_cursor_next(&at)) {
        const uint8_t *from = source + at.offsets[0];
        uint8_t *to = destination + at.offsets[1];
        // A constant size lets the compiler turn memcpy into one move.
        if (params->run_bytes == 1 && row.strides[0] == 0 && row.strides[1] == 1)
            memset(to, *from, (size_t)row.extent);
        else if (params->run_bytes == 1)
            copy_row(from, to, row, 1);
        else if (params->run_bytes == 4)
            copy_row(from, to, row, 4);
        else
            copy_row(from, to, row, params->run_bytes);
    }
    return MIDGE_OK;
}

const midge_step_kind midge_step_copy = {.run = run_copy, .name = "copy", .operand_count = 2};
