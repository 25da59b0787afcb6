#include "steps/cpu/convolution_3d.h"

#include <string.h>

#include "base/error.h"
#include "kernels/copies.h"
#include "steps/cpu/finite_weights.h"
#include "steps/cpu/panels.h"
#include "steps/cpu/parts.h"

enum { Z, Y, X };

// Phases ------------------------------------------------------------------------------------------

// One axis of a phase. Tap t of member m is the node's tap first_tap + m + t * tap_step. In window
// w, it reads position origin + w * stride + t * dilation of the padded input. For a transposed
// node, the result goes to first_output + w * the node's stride + m * the node's dilation, if the
// output has that position.
typedef struct {
    size_t taps;
    size_t members;
    ptrdiff_t first_tap;
    ptrdiff_t tap_step;
    size_t windows;
    size_t origin;
    size_t stride;
    size_t dilation;
    int64_t first_output;
} phase_axis;

typedef struct {
    phase_axis axes[MIDGE_3D_AXES];
    size_t taps;
    size_t columns; // The output channels of one member after another.
} phase;

// How far apart the taps of one member are: the least number of dilations that is a whole number of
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

// If the taps are not a whole number of periods, the first members have one more than the others.
static size_t phases_along(const midge_convolution_3d_params *params, size_t index) {
    const midge_window_axis *axis = &params->axes[index];
    return params->is_transposed && axis->taps > tap_period(axis) && axis->taps % tap_period(axis)
               ? 2
               : 1;
}

static size_t phase_count(const midge_convolution_3d_params *params) {
    return phases_along(params, Z) * phases_along(params, Y) * phases_along(params, X);
}

static int64_t divide_down(int64_t value, int64_t divisor) {
    return value / divisor - (value % divisor < 0);
}

// Later taps read earlier inputs, so the phase has its taps in reverse.
static phase_axis transposed_axis(const midge_window_axis *axis, int32_t before, bool is_second) {
    const int64_t period = tap_period(axis), longer = (axis->taps - 1) % period + 1;
    const int64_t taps = (axis->taps - 1) / period + !is_second;
    const int64_t members = is_second ? period - longer : longer;
    const int64_t first_tap = (is_second ? longer : 0) + (taps - 1) * period;
    // The window that starts at input i gives its first member the output i * stride + shift.
    const int64_t shift = first_tap * axis->dilation - axis->padding;
    const int64_t first = -divide_down(shift + (members - 1) * axis->dilation, axis->stride);
    const int64_t last = divide_down(axis->output - 1 - shift, axis->stride);
    return (phase_axis){
        .taps = (size_t)taps,
        .members = (size_t)members,
        .first_tap = (ptrdiff_t)first_tap,
        .tap_step = (ptrdiff_t)-period,
        .windows = (size_t)(last + 1 - first),
        .origin = (size_t)(before + first),
        .stride = 1,
        .dilation = (size_t)(period * axis->dilation / axis->stride),
        .first_output = first * axis->stride + shift,
    };
}

static phase phase_at(const midge_convolution_3d_params *params, size_t number) {
    phase result = {.taps = 1, .columns = (size_t)params->outputs};
    for (size_t i = 0; i < MIDGE_3D_AXES; number /= phases_along(params, i++)) {
        const midge_window_axis *axis = &params->axes[i];
        result.axes[i] =
            params->is_transposed
                ? transposed_axis(axis, params->before[i], number % phases_along(params, i))
                : (phase_axis){
                      (size_t)axis->taps,    1, 0, 1, (size_t)axis->output, 0, (size_t)axis->stride,
                      (size_t)axis->dilation};
        result.taps *= result.axes[i].taps;
        result.columns *= result.axes[i].members;
    }
    return result;
}

size_t midge_3d_columns(const midge_convolution_3d_params *params) {
    size_t most = 0;
    for (size_t number = 0; number < phase_count(params); number++)
        most = MIDGE_MAX(most, phase_at(params, number).columns);
    return most;
}

// Packing -----------------------------------------------------------------------------------------

static size_t all_taps(const midge_convolution_3d_params *params) {
    return (size_t)params->axes[Z].taps * (size_t)params->axes[Y].taps *
           (size_t)params->axes[X].taps;
}

static uint64_t phase_bytes(const midge_convolution_3d_params *params, const midge_kernels *kernels,
                            const phase *of) {
    return midge_panels_bytes(&kernels->f32->products, (uint32_t)of->columns,
                              (uint64_t)of->taps * (uint32_t)params->inputs);
}

uint64_t midge_3d_panels_bytes(const midge_convolution_3d_params *params,
                               const midge_kernels *kernels) {
    uint64_t bytes = 0;
    for (size_t number = 0; number < phase_count(params); number++) {
        const phase part = phase_at(params, number);
        bytes += phase_bytes(params, kernels, &part);
    }
    return bytes;
}

// The node's number for a tap of one of the phase's members.
static size_t tap_of_node(const midge_convolution_3d_params *params, const phase *of, size_t member,
                          size_t tap) {
    size_t number = 0, scale = 1;
    for (size_t i = MIDGE_3D_AXES; i-- > 0; scale *= (size_t)params->axes[i].taps) {
        const phase_axis *axis = &of->axes[i];
        number +=
            scale * (member % axis->members +
                     (size_t)(axis->first_tap + (ptrdiff_t)(tap % axis->taps) * axis->tap_step));
        tap /= axis->taps;
        member /= axis->members;
    }
    return number;
}

typedef struct {
    const midge_convolution_3d_params *params;
    const midge_copy_kernels *kernels;
    const float *weights;
    const float *bias;
    phase phase;
} packer;

// Packs some columns of one member into a panel whose rows have `width` floats.
static void pack_columns(const packer *self, midge_part columns, size_t width, float *to) {
    const size_t inputs = (size_t)self->params->inputs, outputs = (size_t)self->params->outputs;
    const size_t channel = columns.first % outputs, size = sizeof(float);
    if (self->bias)
        memcpy(to, self->bias + channel, columns.count * size);
    for (size_t tap = 0; tap < self->phase.taps; tap++) {
        const float *from =
            self->weights + tap_of_node(self->params, &self->phase, columns.first / outputs, tap) *
                                inputs * outputs;
        uint8_t *rows = (uint8_t *)(to + (1 + tap * inputs) * width);
        if (self->params->is_transposed)
            self->kernels->transpose(&(midge_move){(const uint8_t *)(from + channel * inputs),
                                                   (ptrdiff_t)(inputs * size), rows,
                                                   (ptrdiff_t)(width * size), columns.count,
                                                   inputs * size},
                                     MIDGE_WORD_BYTES);
        else
            self->kernels->copy(
                &(midge_move){(const uint8_t *)(from + channel), (ptrdiff_t)(outputs * size), rows,
                              (ptrdiff_t)(width * size), inputs, columns.count * size},
                MIDGE_ONE_PLANE);
    }
}

void midge_pack_3d(const midge_convolution_3d_params *params, const midge_kernels *kernels,
                   const float *weights, const float *bias, uint8_t *panels) {
    const midge_product_kernels *products = &kernels->f32->products;
    const size_t outputs = (size_t)params->outputs, full = midge_panel_columns(products);
    float *panel = (float *)(void *)panels;
    for (size_t number = 0; number < phase_count(params); number++) {
        const packer self = {params, kernels->copies, weights, bias, phase_at(params, number)};
        const size_t rows = 1 + self.phase.taps * (size_t)params->inputs;
        for (size_t first = 0; first < self.phase.columns; first += full) {
            const size_t columns = MIDGE_MIN(self.phase.columns - first, full);
            const size_t width = midge_round_up(columns, products->lanes);
            memset(panel, 0, (width > columns ? rows : 1) * width * sizeof *panel);
            for (size_t done = 0, count; done < columns; done += count) {
                count = MIDGE_MIN(columns - done, outputs - (first + done) % outputs);
                pack_columns(&self, (midge_part){first + done, count}, width, panel + done);
            }
            panel += rows * width;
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
        parts->call->context->kernels->copies->copy(
            &(midge_move){input + source * (size_t)axes[Y].input * row, (ptrdiff_t)row,
                          to + (size_t)params->before[Y] * padded_row +
                              (size_t)params->before[X] * voxel,
                          (ptrdiff_t)padded_row, (size_t)axes[Y].input, row},
            MIDGE_ONE_PLANE);
    }
}

// A stride can leave outputs that no tap reaches. Those are just the bias.
static void fill_gaps(const midge_call *call) {
    const midge_convolution_3d_params *params = call->params;
    size_t voxels = (size_t)params->batches;
    bool has_gaps = false;
    for (size_t i = 0; i < MIDGE_3D_AXES; i++) {
        has_gaps |=
            MIDGE_MIN(tap_period(&params->axes[i]), params->axes[i].taps) < params->axes[i].stride;
        voxels *= (size_t)params->axes[i].output;
    }
    if (!has_gaps)
        return;
    const float *bias = midge_call_operand(call, MIDGE_3D_BIAS);
    float *output = midge_call_operand(call, MIDGE_3D_OUTPUT);
    const size_t channels = (size_t)params->outputs, bytes = channels * sizeof *output;
    for (size_t i = 0; i < channels; i++)
        output[i] = midge_range_clamp(bias ? bias[i] : 0.0f, params->range);
    call->context->kernels->copies->copy(&(midge_move){(const uint8_t *)output, 0,
                                                       (uint8_t *)output + bytes, (ptrdiff_t)bytes,
                                                       voxels - 1, bytes},
                                         MIDGE_ONE_PLANE);
}

// The products ------------------------------------------------------------------------------------

// The scratch memory holds the offset of each run, and then a tile's results if the node is
// transposed.
uint64_t midge_3d_scratch_bytes(const midge_convolution_3d_params *params) {
    const uint64_t results = (uint64_t)params->tile_voxels * midge_3d_columns(params);
    return (all_taps(params) + (params->is_transposed ? results : 0)) * MIDGE_WORD_BYTES;
}

typedef struct {
    const midge_call *call;
    phase phase;
    const uint8_t *input; // With its padding.
    const uint8_t *panels;
    size_t windows; // In all batches.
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

// Some consecutive windows along x.
typedef struct {
    size_t batch;
    size_t at[MIDGE_3D_AXES];
    size_t count;
} line;

static line line_at(const phase *of, size_t first, size_t most) {
    line result = {first};
    for (size_t i = MIDGE_3D_AXES; i-- > 0; result.batch /= of->axes[i].windows)
        result.at[i] = result.batch % of->axes[i].windows;
    result.count = MIDGE_MIN(of->axes[X].windows - result.at[X], most);
    return result;
}

// Finds the offset in bytes of each window of a tile.
static void list_windows(const phase_job *job, midge_part tile, uint32_t *offsets) {
    const midge_convolution_3d_params *params = job->call->params;
    const phase_axis *axes = job->phase.axes;
    for (size_t done = 0; done < tile.count;) {
        const line windows = line_at(&job->phase, tile.first + done, tile.count - done);
        size_t voxel = windows.batch;
        for (size_t i = 0; i < MIDGE_3D_AXES; i++)
            voxel =
                voxel * (size_t)params->padded[i] + axes[i].origin + windows.at[i] * axes[i].stride;
        for (size_t i = 0; i < windows.count; i++, voxel += axes[X].stride)
            offsets[done++] = (uint32_t)(voxel * (size_t)params->inputs * sizeof(float));
    }
}

// Copies one member's results for a line to those of their places that are in the output.
static void place_member(const phase_job *job, const line *windows, size_t member,
                         const uint8_t *results) {
    const midge_convolution_3d_params *params = job->call->params;
    const midge_window_axis *axes = params->axes;
    int64_t at[MIDGE_3D_AXES];
    for (size_t i = MIDGE_3D_AXES; i-- > 0; member /= job->phase.axes[i].members)
        at[i] = job->phase.axes[i].first_output + (int64_t)windows->at[i] * axes[i].stride +
                (int64_t)(member % job->phase.axes[i].members) * axes[i].dilation;
    const int64_t stride = axes[X].stride, first = at[X] < 0 ? -divide_down(at[X], stride) : 0;
    const int64_t end =
        MIDGE_MIN(divide_down(axes[X].output - 1 - at[X], stride) + 1, (int64_t)windows->count);
    if (at[Z] < 0 || at[Z] >= axes[Z].output || at[Y] < 0 || at[Y] >= axes[Y].output ||
        first >= end)
        return;
    const int64_t row = ((int64_t)windows->batch * axes[Z].output + at[Z]) * axes[Y].output + at[Y];
    const size_t bytes = (size_t)params->outputs * sizeof(float);
    const size_t window_bytes = job->phase.columns * sizeof(float);
    uint8_t *output = midge_call_operand(job->call, MIDGE_3D_OUTPUT);
    job->call->context->kernels->copies->copy(
        &(midge_move){results + (size_t)first * window_bytes, (ptrdiff_t)window_bytes,
                      output + (size_t)(row * axes[X].output + at[X] + first * stride) * bytes,
                      (ptrdiff_t)((size_t)MIDGE_MIN(stride, axes[X].output) * bytes),
                      (size_t)(end - first), bytes},
        MIDGE_ONE_PLANE);
}

static void place_results(const phase_job *job, midge_part tile, const uint8_t *results) {
    const size_t outputs =
        (size_t)((const midge_convolution_3d_params *)job->call->params)->outputs;
    for (size_t done = 0; done < tile.count;) {
        const line windows = line_at(&job->phase, tile.first + done, tile.count - done);
        for (size_t member = 0; member < job->phase.columns / outputs; member++)
            place_member(job, &windows, member,
                         results + (done * job->phase.columns + member * outputs) * sizeof(float));
        done += windows.count;
    }
}

static void multiply_tile(const void *argument, uint32_t task, uint32_t worker) {
    const phase_job *job = argument;
    const midge_call *call = job->call;
    const midge_convolution_3d_params *params = call->params;
    const midge_product_kernels *products = &call->context->kernels->f32->products;
    const midge_part tile = midge_part_of(job->windows, products->tile_rows, job->tiles, task);
    if (!tile.count || !midge_should_continue(call))
        return;
    uint32_t windows[MIDGE_3D_TILE_VOXELS];
    list_windows(job, tile, windows);

    uint32_t *runs = (uint32_t *)midge_call_operand(call, MIDGE_3D_SCRATCH) +
                     (size_t)worker * params->worker_bytes / sizeof *runs;
    uint8_t *output = midge_call_operand(call, MIDGE_3D_OUTPUT);
    const size_t bytes = job->phase.columns * sizeof(float);
    midge_gemm gemm = {
        .input = job->input,
        .row_offsets = windows,
        .rows = (uint32_t)tile.count,
        .columns = (uint32_t)job->phase.columns,
        .weights = job->panels,
        .output = params->is_transposed ? (uint8_t *)(runs + all_taps(params))
                                        : output + tile.first * bytes,
        .output_stride = bytes,
        .epilogue.range = params->range,
    };
    list_runs(job, runs, &gemm);
    products->gemm(&gemm);
    if (params->is_transposed)
        place_results(job, tile, gemm.output);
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
        job.windows = (size_t)params->batches * axes[Z].windows * axes[Y].windows * axes[X].windows;
        job.tiles = (uint32_t)midge_round_up(midge_divide_up(job.windows, params->tile_voxels),
                                             params->is_parallel ? LEAST_SHARED_TILES : 1);
        midge_parallel_for(params->is_parallel ? call->context->parallel : NULL, multiply_tile,
                           &job, job.tiles);
        job.panels += phase_bytes(params, kernels, &job.phase);
    }
    return MIDGE_OK;
}

const midge_step_kind midge_step_convolution_3d = {.run = run,
                                                   .name = "convolution_3d",
                                                   .operand_count = MIDGE_3D_OPERANDS,
                                                   .kernel_name = midge_gemm_name_f32};
