#include "steps/movement/copy.h"

#include <string.h>

// Whole bytes -------------------------------------------------------------------------------------

static MIDGE_ALWAYS_INLINE void copy_runs(const uint8_t *from, uint8_t *to, midge_axis row,
                                          size_t run_bytes) {
    for (ptrdiff_t i = 0; i < row.extent; i++)
        memcpy(to + i * row.strides[1], from + i * row.strides[0], run_bytes);
}

// Each pass doubles what has been written.
static void repeat_run(const uint8_t *run, size_t run_bytes, uint8_t *to, size_t bytes) {
    memcpy(to, run, run_bytes);
    for (size_t done = run_bytes; done < bytes; done *= 2)
        memcpy(to + done, to, MIDGE_MIN(done, bytes - done));
}

static void copy_row(const uint8_t *from, uint8_t *to, midge_axis row, size_t run_bytes) {
    const bool repeats = row.strides[0] == 0 && row.strides[1] == (int32_t)run_bytes;
    if (repeats && run_bytes == 1)
        memset(to, *from, (size_t)row.extent);
    else if (repeats)
        repeat_run(from, run_bytes, to, run_bytes * (size_t)row.extent);
    else if (run_bytes == 1) // A constant size lets the compiler turn memcpy into one move.
        copy_runs(from, to, row, 1);
    else if (run_bytes == 2)
        copy_runs(from, to, row, 2);
    else if (run_bytes == 4)
        copy_runs(from, to, row, 4);
    else if (run_bytes == 8)
        copy_runs(from, to, row, 8);
    else
        copy_runs(from, to, row, run_bytes);
}

static midge_status run_copy(const midge_call *call) {
    const midge_copy_params *params = call->params;
    const uint8_t *source = midge_call_operand(call, 0);
    uint8_t *destination = midge_call_operand(call, 1);
    for (midge_cursor at = midge_cursor_start(&params->loop); !at.done; midge_cursor_next(&at))
        copy_row(source + at.offsets[0], destination + at.offsets[1], params->loop.axes[0],
                 params->run_bytes);
    return MIDGE_OK;
}

static midge_status run_single_copy(const midge_call *call) {
    memcpy(midge_call_operand(call, 1), midge_call_operand(call, 0),
           *(const uint32_t *)call->params);
    return MIDGE_OK;
}

// Any unit ----------------------------------------------------------------------------------------

static void copy_packed_run(const midge_transfer *transfer, const uint8_t *source, size_t from,
                            uint8_t *destination, size_t to) {
    const size_t bits = transfer->unit_bits;
    const size_t per_byte = 8 / bits;
    const size_t bytes = from % per_byte || to % per_byte ? 0 : transfer->run / per_byte;
    memcpy(destination + to / per_byte, source + from / per_byte, bytes);

    const unsigned mask = (1u << bits) - 1;
    for (size_t i = bytes * per_byte; i < transfer->run; i++) {
        const unsigned byte = source[(from + i) / per_byte];
        const unsigned element = byte >> ((from + i) % per_byte * bits) & mask;
        const size_t shift = (to + i) % per_byte * bits;
        uint8_t *target = &destination[(to + i) / per_byte];
        *target = (uint8_t)((*target & ~(mask << shift)) | element << shift);
    }
}

void midge_transfer_row(const midge_transfer *transfer, const void *source, void *destination,
                        midge_row row) {
    midge_axis axis = transfer->loop.axes[0];
    axis.extent = row.count;
    if (transfer->unit_bits == 8) {
        copy_row((const uint8_t *)source + row.offsets[0], (uint8_t *)destination + row.offsets[1],
                 axis, transfer->run);
        return;
    }
    for (ptrdiff_t i = 0; i < axis.extent; i++)
        copy_packed_run(transfer, source, (size_t)(row.offsets[0] + i * axis.strides[0]),
                        destination, (size_t)(row.offsets[1] + i * axis.strides[1]));
}

static midge_status run_copy_packed(const midge_call *call) {
    const midge_transfer *transfer = call->params;
    for (midge_cursor at = midge_cursor_start(&transfer->loop); !at.done; midge_cursor_next(&at)) {
        const midge_row row = {
            {transfer->offsets[0] + at.offsets[0], transfer->offsets[1] + at.offsets[1]},
            transfer->loop.axes[0].extent};
        midge_transfer_row(transfer, midge_call_operand(call, 0), midge_call_operand(call, 1), row);
    }
    return MIDGE_OK;
}

const midge_step_kind midge_step_copy_run = {
    .run = run_single_copy, .name = "copy_run", .operand_count = 2};
const midge_step_kind midge_step_copy = {.run = run_copy, .name = "copy", .operand_count = 2};
const midge_step_kind midge_step_copy_packed = {
    .run = run_copy_packed, .name = "copy_packed", .operand_count = 2};
