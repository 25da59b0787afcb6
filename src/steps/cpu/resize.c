#include "steps/nn/resize.h"

#include <string.h>

#include "kernels/copies.h"
#include "steps/cpu/parts.h"
#include "steps/cpu/substitutes.h"

// A task goes down its rows in tiles of this many elements or pixels, so that it computes the
// columns' input positions only once.
enum { TILE = MIDGE_BILINEAR_ELEMENTS };

typedef struct {
    midge_parts parts;
    midge_sampler *sample_at;
    midge_bilinear_type type;
    size_t element_bytes;
} resizing;

static size_t output_rows(const midge_resize_params *params) {
    return (size_t)params->batches * (size_t)params->y.output;
}

// The sample for an output row. Both the row and the result are numbered through all batches.
static midge_sample sample_of_row(const resizing *job, size_t row) {
    const midge_resize_params *params = job->parts.call->params;
    const uint32_t height = (uint32_t)params->y.output;
    const int32_t before = (int32_t)((uint32_t)row / height) * params->y.input;
    midge_sample y = job->sample_at(params, params->y, (int32_t)((uint32_t)row % height));
    y.lower += before;
    y.upper += before;
    return y;
}

static void copy_nearest(const void *argument, uint32_t task, uint32_t worker) {
    (void)worker;
    const resizing *job = argument;
    const midge_call *call = job->parts.call;
    const midge_resize_params *params = call->params;
    const size_t width = (size_t)params->x.output, pixel_bytes = params->pixel_bytes;
    const midge_part rows = midge_part_of(output_rows(params), 1, job->parts.count, task);
    const uint8_t *input = midge_call_operand(call, 0);
    uint8_t *output = midge_call_operand(call, 1);

    int32_t offsets[TILE];
    for (size_t first = 0; first < width; first += TILE) {
        midge_move move = {.to_stride = (ptrdiff_t)pixel_bytes,
                           .rows = MIDGE_MIN(width - first, TILE),
                           .row_bytes = pixel_bytes};
        for (size_t i = 0; i < move.rows; i++)
            offsets[i] = midge_sample_nearest(params, params->x, (int32_t)(first + i)).lower *
                         (int32_t)pixel_bytes;
        for (size_t row = rows.first; row < rows.first + rows.count; row++) {
            const uint8_t *from = input + (size_t)sample_of_row(job, row).lower *
                                              (size_t)params->x.input * pixel_bytes;
            move.to = output + (row * width + first) * pixel_bytes;
            if (from == move.from) {
                memcpy(move.to, move.to - width * pixel_bytes, move.rows * pixel_bytes);
            } else {
                move.from = from;
                call->context->kernels->copies->gather(&move, MIDGE_ONE_PLANE, offsets);
            }
        }
    }
}

// Bilinear ----------------------------------------------------------------------------------------

// The last two input rows that were blended across. Neighbouring output rows often share them.
typedef struct {
    midge_blended_row rows[2];
    int32_t numbers[2];
} row_cache;

// Returns input row `number`, blended across. It keeps the row `other`, if the cache has that.
static const midge_blended_row *blended_row(const resizing *job, const midge_bilinear *tile,
                                            row_cache *cache, int32_t number, int32_t other) {
    const midge_call *call = job->parts.call;
    const midge_resize_params *params = call->params;
    const size_t bytes = (size_t)params->x.input * params->pixel_bytes;
    const size_t slot =
        cache->numbers[0] != number && (cache->numbers[1] == number || cache->numbers[0] == other);
    if (cache->numbers[slot] != number)
        call->context->kernels->copies->bilinear[job->type].across(
            tile, (const uint8_t *)midge_call_operand(call, 0) + (size_t)number * bytes, bytes,
            &cache->rows[slot]);
    cache->numbers[slot] = number;
    return &cache->rows[slot];
}

// The tile starts at output pixel `pixel` of each row, and at channel `channel`.
static void blend_tile(const resizing *job, midge_part rows, size_t pixel, size_t channel,
                       midge_bilinear tile) {
    const midge_call *call = job->parts.call;
    const midge_resize_params *params = call->params;
    const int32_t pixel_bytes = (int32_t)params->pixel_bytes;
    const int32_t start = (int32_t)(channel * job->element_bytes);
    const size_t length = tile.pixels * tile.channels, slack = MIDGE_MAX_LANES * sizeof(int32_t);
    midge_sample samples[TILE];
    float weights[TILE + MIDGE_MAX_LANES];
    for (size_t i = 0; i < tile.pixels; i++) {
        const midge_sample x = job->sample_at(params, params->x, (int32_t)(pixel + i));
        samples[i] =
            (midge_sample){x.lower * pixel_bytes + start, x.upper * pixel_bytes + start, x.weight};
        for (size_t k = 0; job->type <= MIDGE_BILINEAR_U8 && k < tile.channels; k++)
            weights[i * tile.channels + k] = x.weight.real;
    }
    tile.x = samples;
    tile.weights = weights;

    row_cache cache;
    memset(weights + length, 0, slack);
    for (size_t i = 0; i < 2; i++) {
        cache.numbers[i] = -1;
        memset(cache.rows[i].halves[0] + length, 0, slack);
        memset(cache.rows[i].halves[1] + length, 0, slack);
    }
    uint8_t *output = (uint8_t *)midge_call_operand(call, 1) + start;
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        const midge_sample y = sample_of_row(job, row);
        const midge_blended_row *top = blended_row(job, &tile, &cache, y.lower, y.upper);
        const midge_blended_row *bottom = blended_row(job, &tile, &cache, y.upper, y.lower);
        call->context->kernels->copies->bilinear[job->type].down(
            &tile, top, bottom, y,
            output + (row * (size_t)params->x.output + pixel) * params->pixel_bytes);
    }
}

static void blend_rows(const void *argument, uint32_t task, uint32_t worker) {
    (void)worker;
    const resizing *job = argument;
    const midge_resize_params *params = job->parts.call->params;
    const midge_part rows = midge_part_of(output_rows(params), 1, job->parts.count, task);
    const size_t width = (size_t)params->x.output;
    const size_t channels = params->pixel_bytes / job->element_bytes;
    const size_t pixels = MIDGE_MAX(TILE / channels, 1);
    for (size_t pixel = 0; pixel < width; pixel += pixels) {
        for (size_t channel = 0; channel < channels; channel += TILE)
            blend_tile(job, rows, pixel, channel,
                       (midge_bilinear){.pixels = MIDGE_MIN(width - pixel, pixels),
                                        .channels = MIDGE_MIN(channels - channel, TILE)});
    }
}

// Steps -------------------------------------------------------------------------------------------

static midge_status resize(const midge_call *call, midge_task *task, resizing job) {
    const midge_resize_params *params = call->params;
    const size_t rows = output_rows(params);
    const uint64_t work = (uint64_t)rows * (uint64_t)params->x.output *
                          (1 + midge_work_for_bytes(params->pixel_bytes));
    // Each task recomputes the columns' input positions, so give it several rows.
    job.parts =
        (midge_parts){call, midge_part_count(call->context, work, midge_divide_up(rows, 16))};
    midge_parallel_for(call->context->parallel, task, &job, job.parts.count);
    return MIDGE_OK;
}

static midge_status run_nearest(const midge_call *call) {
    return resize(call, copy_nearest, (resizing){.sample_at = midge_sample_nearest});
}

static midge_status run_f32(const midge_call *call) {
    return resize(call, blend_rows,
                  (resizing){.sample_at = midge_sample_real, MIDGE_BILINEAR_F32, sizeof(float)});
}

static midge_status run_u8(const midge_call *call) {
    return resize(call, blend_rows, (resizing){.sample_at = midge_sample_u8, MIDGE_BILINEAR_U8, 1});
}

static midge_status run_i8(const midge_call *call) {
    return resize(call, blend_rows, (resizing){.sample_at = midge_sample_i8, MIDGE_BILINEAR_I8, 1});
}

static midge_status run_i16(const midge_call *call) {
    return resize(call, blend_rows,
                  (resizing){.sample_at = midge_sample_i16, MIDGE_BILINEAR_I16, sizeof(int16_t)});
}

const midge_substitute midge_vector_resize_nearest =
    MIDGE_SUBSTITUTE(resize_nearest, run_nearest, NULL);
const midge_substitute midge_vector_resize_bilinear_f32 =
    MIDGE_SUBSTITUTE(resize_bilinear_f32, run_f32, NULL);
const midge_substitute midge_vector_resize_bilinear_u8 =
    MIDGE_SUBSTITUTE(resize_bilinear_u8, run_u8, NULL);
const midge_substitute midge_vector_resize_bilinear_i8 =
    MIDGE_SUBSTITUTE(resize_bilinear_i8, run_i8, NULL);
const midge_substitute midge_vector_resize_bilinear_i16 =
    MIDGE_SUBSTITUTE(resize_bilinear_i16, run_i16, NULL);
