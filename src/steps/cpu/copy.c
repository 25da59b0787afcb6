#include "steps/movement/copy.h"

#include <string.h>

#include "steps/cpu/parts.h"
#include "steps/cpu/substitutes.h"

enum { SOURCE, DESTINATION };

// The transpose kernel pays off if the axes fill at least a quarter of a 16x16 block.
static bool is_worth_transposing(const midge_axis *a, const midge_axis *b) {
    return MIDGE_MIN(a->extent, MIDGE_MAX_LANES) * MIDGE_MIN(b->extent, MIDGE_MAX_LANES) >=
           MIDGE_MAX_LANES * MIDGE_MAX_LANES / 4;
}

// If the copy is a transpose of words or bytes that suits the transpose kernels, returns the axis
// along which the source is contiguous. Otherwise returns 0.
static int32_t crossing_axis(const midge_copy_params *params) {
    const midge_axis *axes = params->loop.axes;
    const int32_t size = (int32_t)params->run_bytes;
    if ((size != 1 && size != MIDGE_WORD_BYTES) || axes[0].strides[DESTINATION] != size)
        return 0;
    for (int32_t i = 1; i < params->loop.rank; i++) {
        if (axes[i].strides[SOURCE] == size && is_worth_transposing(&axes[0], &axes[i]))
            return i;
    }
    return 0;
}

static void copy(const midge_array_kernels *kernels, midge_copy_params *params, const uint8_t *from,
                 uint8_t *to) {
    const midge_axis row = params->loop.axes[0];
    const size_t run = params->run_bytes;
    midge_move move = {
        NULL, row.strides[SOURCE], NULL, row.strides[DESTINATION], (size_t)row.extent, run};
    const int32_t crossing = crossing_axis(params);
    const bool fills = !move.from_stride && move.to_stride == (ptrdiff_t)run &&
                       (run == 1 || run == MIDGE_WORD_BYTES);
    if (crossing) {
        midge_axis *columns = &params->loop.axes[crossing];
        move.to_stride = columns->strides[DESTINATION];
        move.row_bytes *= (size_t)columns->extent;
        columns->extent = 1;
    } else if (fills) {
        move.row_bytes *= move.rows;
        move.rows = 1;
    }
    for (midge_cursor at = midge_cursor_start(&params->loop); !at.done; midge_cursor_next(&at)) {
        move.from = from + at.offsets[SOURCE];
        move.to = to + at.offsets[DESTINATION];
        if (crossing)
            (run == 1 ? kernels->transpose_bytes : kernels->transpose_words)(&move);
        else if (fills)
            kernels->fill_rows(&move, run);
        else
            kernels->copy_rows(&move);
    }
}

// Tasks divide the outermost axis among them. If the copy is one contiguous run, they divide that.
static void copy_part(const void *job, uint32_t task, uint32_t worker) {
    (void)worker;
    const midge_parts *parts = job;
    const midge_copy_params *whole = parts->call->params;
    midge_copy_params params;
    memcpy(&params, whole, sizeof params - midge_loop_unused_bytes(&whole->loop));
    const uint8_t *from = midge_call_operand(parts->call, SOURCE);
    uint8_t *to = midge_call_operand(parts->call, DESTINATION);

    midge_axis *outer = &params.loop.axes[params.loop.rank - 1];
    if (outer->extent == 1) {
        const midge_part part = midge_part_of(params.run_bytes, 1, parts->count, task);
        params.run_bytes = (uint32_t)part.count;
        from += part.first;
        to += part.first;
    } else {
        const size_t grain =
            outer->strides[SOURCE] == (int32_t)params.run_bytes ? MIDGE_MAX_LANES : 1;
        const midge_part part = midge_part_of((size_t)outer->extent, grain, parts->count, task);
        outer->extent = (int32_t)part.count;
        from += (ptrdiff_t)part.first * outer->strides[SOURCE];
        to += (ptrdiff_t)part.first * outer->strides[DESTINATION];
    }
    copy(parts->call->context->kernels->arrays, &params, from, to);
}

static midge_status run(const midge_call *call) {
    const midge_copy_params *params = call->params;
    uint64_t bytes = params->run_bytes;
    for (int32_t i = 0; i < params->loop.rank; i++)
        bytes *= (uint64_t)params->loop.axes[i].extent;
    return midge_run_parts(call, copy_part, midge_work_for_bytes(bytes), SIZE_MAX);
}

// Small copies stay with the reference step, which has less to set up.
static bool suits(const void *argument) {
    const midge_copy_params *params = argument;
    return params->loop.rank > 1 ||
           (uint64_t)params->loop.axes[0].extent * params->run_bytes > MIDGE_MAX_LANES * 64;
}

const midge_substitute midge_vector_copy = MIDGE_SUBSTITUTE(copy, run, suits);
