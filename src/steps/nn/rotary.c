#include "steps/nn/rotary.h"

enum { ROTATED_INPUT, COSINE_TABLE, SINE_TABLE, ROTATED_OUTPUT };

void midge_rotate_rows(const midge_call *call, size_t first, size_t count,
                       void (*rotate)(const midge_rotary_rows *job)) {
    const midge_rotary_params *params = call->params;
    const midge_axis *inner = &params->loop.axes[0];
    const size_t width = (size_t)inner->extent, depth = 2 * (size_t)params->half;
    midge_rotary_rows job = {.half = (size_t)params->half,
                             .table_stride = (size_t)inner->strides[0],
                             .table_second_half = (size_t)params->table_second_half};
    midge_cursor at = midge_cursor_at(&params->loop, first / width);
    for (size_t row = first, column = first % width; row < first + count; row += job.rows) {
        const size_t in_table = (size_t)at.offsets[0] + column * job.table_stride;
        job.rows = MIDGE_MIN(width - column, first + count - row);
        job.input = (const float *)midge_call_operand(call, ROTATED_INPUT) + row * depth;
        job.cosines = (const float *)midge_call_operand(call, COSINE_TABLE) + in_table;
        job.sines = (const float *)midge_call_operand(call, SINE_TABLE) + in_table;
        job.output = (float *)midge_call_operand(call, ROTATED_OUTPUT) + row * depth;
        rotate(&job);
        midge_cursor_next(&at);
        column = 0;
    }
}

static void rotate_plainly(const midge_rotary_rows *job) {
    for (size_t row = 0; row < job->rows; row++) {
        for (size_t i = 0; i < job->half; i++) {
            const size_t at = 2 * row * job->half + i, for_a = row * job->table_stride + i;
            const size_t for_b = for_a + job->table_second_half;
            const float a = job->input[at], b = job->input[at + job->half];
            const float new_a = a * job->cosines[for_a] - b * job->sines[for_a];
            job->output[at + job->half] = b * job->cosines[for_b] + a * job->sines[for_b];
            job->output[at] = new_a;
        }
    }
}

static midge_status run_rotary(const midge_call *call) {
    const midge_rotary_params *params = call->params;
    midge_rotate_rows(call, 0, (size_t)params->rows, rotate_plainly);
    return MIDGE_OK;
}

const midge_step_kind midge_step_rotary = {
    .run = run_rotary, .name = "rotary", .operand_count = MIDGE_ROTARY_OPERANDS};
