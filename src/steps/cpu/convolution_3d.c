#include "steps/cpu/convolution_3d.h"

#include <string.h>

#include "base/error.h"
#include "steps/cpu/finite_weights.h"
#include "steps/cpu/panels.h"
#include "steps/cpu/parts.h"

enum { Z, Y, X };

// Phases ------------------------------------------------------------------------------------------

// One axis of a phase. Its tap t is the node's tap first_tap + t * tap_step. For its output q, that
// tap reads position origin + q * stride + t * dilation of the padded input, and the result goes to
// position first_output + q * output_step.
typedef struct {
    size_t taps;
    ptrdiff_t first_tap;
    ptrdiff_t tap_step;
    size_t origin;
    size_t stride;
    size_t dilation;
    size_t outputs;
    size_t first_output;
    size_t output_step;
} phase_axis;

typedef struct {
    phase_axis axes[MIDGE_3D_AXES];
    size_t taps;
} phase;

// How far apart the taps of one phase are: the least number of dilations that is a whole number of
// strides.
static int32_t tap_period(const midge_window_axis *axis) {
    int32_t divisor = axis->stride;
    for (int32_t rest = axis->dilation; rest;) {
        const int32_t next = divisor % rest;
        divisor = rest;
        rest = next;
    }
    return axis->stride / divisor;
}

static size_t phases_along(const midge_convolution_3d_params *params, size_t index) {
    const midge_window_axis *axis = &params->axes[index];
    return params->is_transposed ? (size_t)MIDGE_MIN(tap_period(axis), axis->taps) : 1;
}

static size_t phase_count(const midge_convolution_3d_params *params) {
    return phases_along(params, Z) * phases_along(params, Y) * phases_along(params, X);
}

// Later taps read earlier inputs, so the phase has its taps in reverse.
static phase_axis transposed_axis(const midge_window_axis *axis, int32_t before,
                                  int64_t least_tap) {
    const int64_t period = tap_period(axis), stride = axis->stride;
    const int64_t taps = (axis->taps - least_tap + period - 1) / period;
    const int64_t last_tap = least_tap + (taps - 1) * period;
    const int64_t shift = last_tap * axis->dilation - axis->padding;
    const int64_t first = (shift % stride + stride) % stride;
    return (phase_axis){
        .taps = (size_t)taps,
        .first_tap = (ptrdiff_t)last_tap,
        .tap_step = (ptrdiff_t)-period,
        .origin = (size_t)(before + (first - shift) / stride),
        .stride = 1,
        .dilation = (size_t)(period * axis->dilation / stride),
        .outputs = (size_t)((axis->output - first + stride - 1) / stride),
        .first_output = (size_t)first,
        .output_step = (size_t)stride,
    };
}

static phase phase_at(const midge_convolution_3d_params *params, size_t number) {
    phase result = {.taps = 1};
    for (size_t i = 0; i < MIDGE_3D_AXES; number /= phases_along(params, i++)) {
        const midge_window_axis *axis = &params->axes[i];
        result.axes[i] =
            params->is_transposed
                ? transposed_axis(axis, params->before[i],
                                  (int64_t)(number % phases_along(params, i)))
                : (phase_axis){
                      (size_t)axis->taps,   0, 1, 0, (size_t)axis->stride, (size_t)axis->dilation,
                      (size_t)axis->output, 0, 1};
        result.taps *= result.axes[i].taps;
    }
    return result;
}

// Packing -----------------------------------------------------------------------------------------

static size_t all_taps(const midge_convolution_3d_params *params) {
    return (size_t)params->axes[Z].taps * (size_t)params->axes[Y].taps *
           (size_t)params->axes[X].taps;
}

uint64_t midge_3d_panels_bytes(const midge_convolution_3d_params *params,
                               const midge_kernels *kernels) {
    const uint64_t words = (uint64_t)all_taps(params) * (uint32_t)params->inputs;
    return midge_round_up((size_t)params->outputs, kernels->f32->products.lanes) *
           (phase_count(params) + words) * sizeof(float);
}

// The node's number for a tap of the phase.
static size_t tap_of_node(const midge_convolution_3d_params *params, const phase *of, size_t tap) {
    size_t number = 0, scale = 1;
    for (size_t i = MIDGE_3D_AXES; i-- > 0; scale *= (size_t)params->axes[i].taps) {
        const phase_axis *axis = &of->axes[i];
        number +=
            scale * (size_t)(axis->first_tap + (ptrdiff_t)(tap % axis->taps) * axis->tap_step);
        tap /= axis->taps;
    }
    return number;
}

void midge_pack_3d(const midge_convolution_3d_params *params, const midge_kernels *kernels,
                   const float *weights, const float *bias, uint8_t *panels) {
    const midge_product_kernels *products = &kernels->f32->products;
    const size_t inputs = (size_t)params->inputs, outputs = (size_t)params->outputs;
    const size_t full = midge_panel_columns(products), size = sizeof(float);
    for (size_t number = 0; number < phase_count(params); number++) {
        const phase part = phase_at(params, number);
        for (size_t first = 0; first < outputs; first += full) {
            const size_t columns = MIDGE_MIN(outputs - first, full);
            const size_t row_bytes = midge_round_up(columns, products->lanes) * size;
            memset(panels, 0,
                   (row_bytes > columns * size ? 1 + part.taps * inputs : 1) * row_bytes);
            if (bias)
                memcpy(panels, bias + first, columns * size);
            panels += row_bytes;
            for (size_t tap = 0; tap < part.taps; tap++, panels += inputs * row_bytes) {
                const float *from = weights + tap_of_node(params, &part, tap) * inputs * outputs;
                if (params->is_transposed)
                    kernels->arrays->transpose_words(&(midge_move){
                        (const uint8_t *)(from + first * inputs), (ptrdiff_t)(inputs * size),
                        panels, (ptrdiff_t)row_bytes, columns, inputs * size});
                else
                    kernels->arrays->copy_rows(
                        &(midge_move){(const uint8_t *)(from + first), (ptrdiff_t)(outputs * size),
                                      panels, (ptrdiff_t)row_bytes, inputs, columns * size});
            }
        }
    }
}

// Before the products -----------------------------------------------------------------------------

static void pad_planes(const void *job, uint32_t task, uint32_t worker) {
    (void)worker;
    const midge_parts *parts = job;
    const midge_convolution_3d_params *params = parts->call->params;
    const midge_window_axis *axes = params->axes;
    const size_t voxel = (size_t)params->inputs * sizeof(float), depth = (size_t)params->padded[Z];
    const size_t row = (size_t)axes[X].input * voxel,
                 padded_row = (size_t)params->padded[X] * voxel;
    const size_t plane = (size_t)params->padded[Y] * padded_row;
    const uint8_t *input = midge_call_operand(parts->call, MIDGE_3D_INPUT);
    uint8_t *padded = midge_call_operand(parts->call, MIDGE_3D_PADDED);
    const midge_part planes = midge_part_of((size_t)params->batches * depth, 1, parts->count, task);
    for (size_t i = planes.first; i < planes.first + planes.count; i++) {
        uint8_t *to = memset(padded + i * plane, 0, plane);
        const int32_t z = (int32_t)(i % depth) - params->before[Z];
        if (z < 0 || z >= axes[Z].input)
            continue;
        const size_t source = i / depth * (size_t)axes[Z].input + (size_t)z;
        parts->call->context->kernels->arrays->copy_rows(&(midge_move){
            input + source * (size_t)axes[Y].input * row, (ptrdiff_t)row,
            to + (size_t)params->before[Y] * padded_row + (size_t)params->before[X] * voxel,
            (ptrdiff_t)padded_row, (size_t)axes[Y].input, row});
    }
}

// A stride can leave outputs that no tap reaches. Those are just the bias.
static void fill_gaps(const midge_call *call) {
    const midge_convolution_3d_params *params = call->params;
    size_t voxels = (size_t)params->batches;
    bool has_gaps = false;
    for (size_t i = 0; i < MIDGE_3D_AXES; i++) {
        has_gaps |= phases_along(params, i) < (size_t)params->axes[i].stride;
        voxels *= (size_t)params->axes[i].output;
    }
    if (!has_gaps)
        return;
    const float *bias = midge_call_operand(call, MIDGE_3D_BIAS);
    float *output = midge_call_operand(call, MIDGE_3D_OUTPUT);
    const size_t channels = (size_t)params->outputs, bytes = channels * sizeof *output;
    for (size_t i = 0; i < channels; i++)
        output[i] = midge_range_clamp(bias ? bias[i] : 0.0f, params->range);
    call->context->kernels->arrays->copy_rows(&(midge_move){(const uint8_t *)output, 0,
                                                            (uint8_t *)output + bytes,
                                                            (ptrdiff_t)bytes, voxels - 1, bytes});
}

// The products ------------------------------------------------------------------------------------

// The scratch memory holds the offset of each run, and then a tile's results if the node is
// transposed.
uint64_t midge_3d_scratch_bytes(const midge_convolution_3d_params *params) {
    const uint64_t results = (uint64_t)MIDGE_3D_TILE_VOXELS * (uint32_t)params->outputs;
    return (all_taps(params) + (params->is_transposed ? results : 0)) * MIDGE_WORD_BYTES;
}

typedef struct {
    const midge_call *call;
    phase phase;
    const uint8_t *input; // With its padding.
    const uint8_t *panels;
    size_t voxels; // Of the phase's output, in all batches.
    uint32_t tiles;
} phase_job;

// Taps that are adjacent in memory form one run.
static void list_runs(const phase_job *job, uint32_t *offsets, midge_gemm *gemm) {
    const midge_convolution_3d_params *params = job->call->params;
    const phase_axis *axes = job->phase.axes;
    const size_t joined = axes[X].dilation == 1 ? axes[X].taps : 1;
    gemm->run_offsets = offsets;
    gemm->runs = (uint32_t)(job->phase.taps / joined);
    gemm->run_words = (uint32_t)joined * (uint32_t)params->inputs;
    for (size_t z = 0; z < axes[Z].taps; z++) {
        for (size_t y = 0; y < axes[Y].taps; y++) {
            const size_t row =
                z * axes[Z].dilation * (size_t)params->padded[Y] + y * axes[Y].dilation;
            for (size_t x = 0; x < axes[X].taps; x += joined)
                *offsets++ = (uint32_t)((row * (size_t)params->padded[X] + x * axes[X].dilation) *
                                        (size_t)params->inputs * sizeof(float));
        }
    }
}

// For each voxel of a tile, finds the offset in bytes of its window, and its number in the output.
static void list_voxels(const phase_job *job, midge_part tile, uint32_t *windows,
                        uint32_t *places) {
    const midge_convolution_3d_params *params = job->call->params;
    const phase_axis *axes = job->phase.axes;
    for (size_t done = 0; done < tile.count;) {
        size_t at[MIDGE_3D_AXES], rest = tile.first + done;
        for (size_t i = MIDGE_3D_AXES; i-- > 0; rest /= axes[i].outputs)
            at[i] = rest % axes[i].outputs;
        size_t window = rest, place = rest;
        for (size_t i = 0; i < MIDGE_3D_AXES; i++) {
            window = window * (size_t)params->padded[i] + axes[i].origin + at[i] * axes[i].stride;
            place = place * (size_t)params->axes[i].output + axes[i].first_output +
                    at[i] * axes[i].output_step;
        }
        const size_t count = MIDGE_MIN(axes[X].outputs - at[X], tile.count - done);
        for (size_t i = 0; i < count; i++, done++) {
            windows[done] =
                (uint32_t)((window + i * axes[X].stride) * (size_t)params->inputs * sizeof(float));
            places[done] = (uint32_t)(place + i * axes[X].output_step);
        }
    }
}

static void multiply_tile(const void *argument, uint32_t task, uint32_t worker) {
    const phase_job *job = argument;
    const midge_call *call = job->call;
    const midge_convolution_3d_params *params = call->params;
    const midge_product_kernels *products = &call->context->kernels->f32->products;
    const midge_part tile = midge_part_of(job->voxels, products->tile_rows, job->tiles, task);
    if (!tile.count || !midge_should_continue(call))
        return;
    uint32_t windows[MIDGE_3D_TILE_VOXELS], places[MIDGE_3D_TILE_VOXELS];
    list_voxels(job, tile, windows, places);

    uint32_t *runs = (uint32_t *)midge_call_operand(call, MIDGE_3D_SCRATCH) +
                     (size_t)worker * params->worker_bytes / sizeof *runs;
    uint8_t *output = midge_call_operand(call, MIDGE_3D_OUTPUT);
    const size_t bytes = (size_t)params->outputs * sizeof(float);
    midge_gemm gemm = {
        .input = job->input,
        .row_offsets = windows,
        .rows = (uint32_t)tile.count,
        .columns = (uint32_t)params->outputs,
        .weights = job->panels,
        .output = params->is_transposed ? (uint8_t *)(runs + all_taps(params))
                                        : output + tile.first * bytes,
        .output_stride = bytes,
        .epilogue.range = params->range,
    };
    list_runs(job, runs, &gemm);
    products->gemm(&gemm);
    for (size_t i = 0; params->is_transposed && i < tile.count; i++)
        memcpy(output + places[i] * bytes, gemm.output + i * bytes, bytes);
}

static midge_status run(const midge_call *call) {
    enum { LEAST_SHARED_TILES = 2 };
    const midge_convolution_3d_params *params = call->params;
    const midge_kernels *kernels = call->context->kernels;
    const float *weights = midge_call_operand(call, MIDGE_3D_WEIGHTS);
    uint8_t *panels = midge_call_operand(call, MIDGE_3D_PANELS);
    if (weights) {
        midge_pack_3d(params, kernels, weights, midge_call_operand(call, MIDGE_3D_BIAS), panels);
        midge_clear_non_finite(kernels, weights,
                               all_taps(params) * (size_t)params->inputs * (size_t)params->outputs,
                               panels, (size_t)midge_3d_panels_bytes(params, kernels));
    }
    if (params->is_transposed)
        fill_gaps(call);

    phase_job job = {call, .input = midge_call_operand(call, MIDGE_3D_PADDED), .panels = panels};
    const size_t planes = (size_t)params->batches * (size_t)params->padded[Z];
    const uint64_t floats = (uint64_t)planes * (uint32_t)params->padded[Y] *
                            (uint32_t)params->padded[X] * (uint32_t)params->inputs;
    if (job.input)
        MIDGE_TRY(midge_run_parts(call, pad_planes, midge_work_for_bytes(floats * sizeof(float)),
                                  planes));
    else
        job.input = midge_call_operand(call, MIDGE_3D_INPUT);

    for (size_t number = 0; number < phase_count(params) && midge_should_continue(call); number++) {
        job.phase = phase_at(params, number);
        const phase_axis *axes = job.phase.axes;
        job.voxels = (size_t)params->batches * axes[Z].outputs * axes[Y].outputs * axes[X].outputs;
        job.tiles = (uint32_t)midge_round_up(midge_divide_up(job.voxels, MIDGE_3D_TILE_VOXELS),
                                             params->is_parallel ? LEAST_SHARED_TILES : 1);
        midge_parallel_for(params->is_parallel ? call->context->parallel : NULL, multiply_tile,
                           &job, job.tiles);
        job.panels += midge_panels_bytes(&kernels->f32->products, (uint32_t)params->outputs,
                                         (uint64_t)job.phase.taps * (uint32_t)params->inputs);
    }
    return MIDGE_OK;
}

const midge_step_kind midge_step_convolution_3d = {.run = run,
                                                   .name = "convolution_3d",
                                                   .operand_count = MIDGE_3D_OPERANDS,
                                                   .kernel_name = midge_gemm_name_f32};
