#include "steps/cpu/fourier.h"

#include <string.h>

#include "kernels/copies.h"
#include "kernels/kernels.h"
#include "kernels/reductions.h"
#include "steps/cpu/parts.h"

// A group of frames is transposed, so that each has a column, and its spectra are transposed back.
static void transform_frames(const void *job, uint32_t task, uint32_t worker) {
    enum { COLUMNS = MIDGE_FOURIER_COLUMNS, ROW_BYTES = COLUMNS * sizeof(float) };
    const midge_parts *parts = job;
    const midge_call *call = parts->call;
    const midge_kernels *kernels = call->context->kernels;
    const midge_rfft2d_params *params = call->params;
    const size_t width = (size_t)params->width,
                 read = MIDGE_MIN((size_t)params->input_width, width);
    const size_t frame_bytes = (size_t)params->input_width * sizeof(float);
    const size_t spectrum_bytes = (width + 2) * sizeof(float);
    const uint8_t *input = midge_call_operand(call, 0);
    uint8_t *output = midge_call_operand(call, 1);
    uint8_t *scratch =
        (uint8_t *)midge_call_operand(call, 3) + worker * midge_frames_scratch_bytes(width);
    uint8_t *values = scratch + width * COLUMNS * sizeof(double);

    const midge_part frames = midge_part_of((size_t)params->images, COLUMNS, parts->count, task);
    const size_t end = frames.first + frames.count;
    for (size_t first = frames.first; first < end && midge_should_continue(call);
         first += COLUMNS) {
        const size_t count = MIDGE_MIN(end - first, COLUMNS), filled = count == COLUMNS ? read : 0;
        memset(values + filled * ROW_BYTES, 0, (width - filled) * ROW_BYTES);
        kernels->copies->transpose(&(midge_move){input + first * frame_bytes,
                                                 (ptrdiff_t)frame_bytes, values, ROW_BYTES, count,
                                                 read * sizeof(float)},
                                   sizeof(float));
        kernels->reductions->transform_columns(&(midge_fourier_columns){
            (void *)values, count, width, midge_call_operand(call, 2), scratch});
        kernels->copies->transpose(&(midge_move){values, ROW_BYTES, output + first * spectrum_bytes,
                                                 (ptrdiff_t)spectrum_bytes, width + 2,
                                                 count * sizeof(float)},
                                   sizeof(float));
    }
}

static midge_status run_frames(const midge_call *call) {
    const midge_rfft2d_params *params = call->params;
    const size_t frames = (size_t)params->images;
    return midge_run_parts(call, transform_frames, 2 * (uint64_t)frames * (uint64_t)params->width,
                           midge_divide_up(frames, MIDGE_FOURIER_COLUMNS));
}

const midge_step_kind midge_step_vector_rfft_frames = {
    .run = run_frames, .name = "vector_rfft_frames", .operand_count = 4};
