// Depthwise convolution, computed one output row of a tile at a time.
//
// Float inputs are read in place. The commonest windows have a kernel for a whole row. With any
// other, the pixels near the edges are computed separately, without the taps that fall on padding.
// Integer inputs are interleaved into *layers*, each made of two or four input rows. One
// instruction can then multiply and add several taps of a channel.

#include <string.h>

#include "steps/cpu/tile.h"

enum { TAP_BYTES = 16, MAX_DEPTH = 4 };

// The scratch memory holds the taps. For integers, the layers and a row of padding follow.
static size_t table_bytes(const midge_window *window, const midge_product_kernels *products) {
    return midge_round_up((size_t)midge_depthwise_words(window, products) * TAP_BYTES,
                          MIDGE_STAGING_SLACK);
}

double midge_depthwise_scratch_bytes(const midge_tiled_params *params,
                                     const midge_product_kernels *products) {
    const midge_window *window = &params->shape.window;
    const double row =
        (double)midge_inputs_under(&window->x, params->tile_width) * params->shape.input_channels;
    const double rows = (double)midge_tap_layers(window, products) * (double)MIDGE_WORD_BYTES +
                        (double)midge_input_bytes(params);
    return (double)table_bytes(window, products) +
           (params->type == MIDGE_TILED_F32 ? 0 : row * rows + (double)MIDGE_STAGING_SLACK);
}

typedef struct {
    const midge_tiled_job *job;
    midge_tile row; // A tile that is one output high.
    midge_tap *taps;
    midge_depthwise kernel; // The fields of the kernel's job that are the same for the whole tile.
    midge_row_parts parts;  // This and the fields below are for integers only.
    uint8_t *layers;
    size_t layer_bytes;
    uint8_t *padding;
} depthwise;

// Computes `pixels` outputs of the row, from `first` on. The taps must point at the inputs of pixel
// `first`.
static void compute(const depthwise *self, uint32_t tap_count, size_t first, uint32_t pixels) {
    const midge_tiled_params *params = self->job->params;
    const uint32_t group = params->pixel_group, channels = (uint32_t)params->shape.input_channels;
    midge_depthwise job = self->kernel;
    job.tap_count = tap_count;
    job.pixels = pixels / group;
    job.output = self->row.results + first * channels * midge_result_bytes(params);
    if (job.pixels)
        self->job->products->depthwise(&job);
    if (pixels % group == 0)
        return;

    // The leftover pixels are a partial group, so compute one more group with fewer channels.
    job.input_offset = job.pixels * job.input_stride;
    job.output += job.pixels * job.output_stride;
    job.pixels = 1;
    job.channels = pixels % group * channels;
    self->job->products->depthwise(&job);
}

// Floats ------------------------------------------------------------------------------------------

// Counts the consecutive outputs, starting with the one that has `taps`, for which the same taps
// fall inside the input.
static int32_t pixels_alike(const midge_window_axis *axis, midge_taps taps) {
    int32_t room = INT32_MAX;
    if (taps.first > 0)
        room = -(taps.origin + (taps.first - 1) * axis->dilation) - 1;
    if (taps.end > 0)
        room = MIDGE_MIN(room, axis->input - 1 - (taps.origin + (taps.end - 1) * axis->dilation));
    return room == INT32_MAX ? room : room / axis->stride + 1;
}

// The taps that fall inside the input. Unlike a pool, a convolution with a fused PAD may have none.
static midge_taps taps_inside(const midge_window_axis *axis, int32_t output) {
    midge_taps taps = {0, axis->taps, output * axis->stride - axis->padding};
    while (taps.first < axis->taps && taps.origin + taps.first * axis->dilation < 0)
        taps.first++;
    while (taps.end > 0 && taps.origin + (taps.end - 1) * axis->dilation >= axis->input)
        taps.end--;
    return taps;
}

// Lists the taps of one output that fall inside the input, and returns their number.
static uint32_t list_taps(const depthwise *self, midge_taps down, midge_taps across) {
    const midge_convolution *shape = &self->job->params->shape;
    const midge_window *window = &shape->window;
    const size_t pixel_bytes = (size_t)shape->input_channels * sizeof(float);
    midge_tap *tap = self->taps;
    for (int32_t y = down.first; y < down.end; y++) {
        const uint8_t *row =
            midge_input_row(self->job, &self->row, down.origin + y * window->y.dilation);
        for (int32_t x = across.first; x < across.end; x++)
            *tap++ =
                (midge_tap){row + (size_t)(across.origin + x * window->x.dilation) * pixel_bytes,
                            (size_t)(y * window->x.taps + x)};
    }
    return (uint32_t)(tap - self->taps);
}

static void compute_floats(const depthwise *self) {
    const midge_window *window = &self->job->params->shape.window;
    const midge_taps down = taps_inside(&window->y, self->row.y.first);
    // Under a wide window, each pixel needs its own list of taps, so check often for a cancel.
    for (int32_t done = 0, pixels;
         done < self->row.x.outputs && midge_should_continue(self->job->call); done += pixels) {
        const midge_taps across = taps_inside(&window->x, self->row.x.first + done);
        pixels = MIDGE_MIN(pixels_alike(&window->x, across), self->row.x.outputs - done);
        compute(self, list_taps(self, down, across), (size_t)done, (uint32_t)pixels);
    }
}

static bool suits_row_kernel(const midge_window_axis *x) {
    const int64_t first_middle = (int64_t)x->taps / 2 * x->dilation - x->padding;
    return (x->taps == 3 || x->taps == 5) &&
           (x->stride == 1 || (x->stride == 2 && x->dilation == 1)) && first_middle >= 0 &&
           first_middle + (int64_t)(x->output - 1) * x->stride < x->input;
}

// With a dilation of 2, the even outputs are a convolution without dilation, and so are the odd.
static void compute_float_row(const depthwise *self) {
    const midge_tiled_params *params = self->job->params;
    const midge_window_axis *x = &params->shape.window.x;
    const midge_taps down = taps_inside(&params->shape.window.y, self->row.y.first);
    const size_t pixel_bytes = (size_t)params->shape.input_channels * sizeof(float);
    const uint32_t dilation = (uint32_t)x->dilation, outputs = (uint32_t)self->row.x.outputs;
    for (uint32_t first = 0; first < MIDGE_MIN(dilation, outputs); first++) {
        const uint32_t middle = (uint32_t)(self->row.x.origin + x->taps / 2 * x->dilation) + first;
        const uint32_t start = middle % dilation;
        self->job->kernels->f32->depthwise_row(&(midge_depthwise_row){
            .rows = self->taps,
            .row_count = list_taps(self, down, (midge_taps){0, 1, (int32_t)start}),
            .taps = (size_t)x->taps,
            .stride = (size_t)x->stride,
            .words = self->kernel.words,
            .first_middle = middle / dilation,
            .input_pixels = ((uint32_t)x->input - 1 - start) / dilation + 1,
            .input_stride = dilation * pixel_bytes,
            .pixels = (outputs - 1 - first) / dilation + 1,
            .channels = (size_t)params->shape.input_channels,
            .weights = self->job->weights,
            .output = self->row.results + first * pixel_bytes,
            .output_stride = dilation * pixel_bytes,
            .range = params->epilogue.range,
        });
    }
}

// Integers ----------------------------------------------------------------------------------------

// Sets up the layers and taps. The padding at both ends of each layer is written only here, since
// it is the same for every row of the tile.
static void start_layers(depthwise *self) {
    const midge_tiled_job *job = self->job;
    const midge_convolution *shape = &job->params->shape;
    const size_t pixel_bytes = (size_t)shape->input_channels * MIDGE_WORD_BYTES;
    const size_t layers = midge_tap_layers(&shape->window, job->products),
                 width = (size_t)shape->window.x.taps;
    self->parts = midge_row_parts_of(shape, &self->row.x);
    self->layers = self->row.scratch + table_bytes(&shape->window, job->products);
    self->layer_bytes = (size_t)self->row.x.inputs * pixel_bytes;
    self->padding = self->layers + layers * self->layer_bytes + MIDGE_STAGING_SLACK;
    memset(self->padding - MIDGE_STAGING_SLACK, 0, MIDGE_STAGING_SLACK);
    memset(self->padding, self->row.zero_point ^ job->params->input.flip,
           self->parts.inside * midge_input_bytes(job->params));
    for (size_t layer = 0; layer < layers; layer++) {
        uint8_t *start = self->layers + layer * self->layer_bytes;
        uint8_t *inside =
            midge_stage_padding(job, &self->row, self->parts.before * job->products->depth, start);
        midge_stage_padding(job, &self->row, self->parts.after * job->products->depth,
                            inside + self->parts.inside * MIDGE_WORD_BYTES);
        for (size_t x = 0; x < width; x++)
            self->taps[layer * width + x] = (midge_tap){
                start + x * (size_t)shape->window.x.dilation * pixel_bytes, layer * width + x};
    }
}

static void interleave_q16(const int16_t *upper, const int16_t *lower, size_t count,
                           int16_t *restrict pairs) {
    for (size_t i = 0; i < count; i++) {
        pairs[2 * i] = upper[i];
        pairs[2 * i + 1] = lower[i];
    }
}

static void compute_integers(const depthwise *self) {
    const midge_tiled_job *job = self->job;
    const midge_window_axis *y = &job->params->shape.window.y;
    const int32_t top = self->row.y.first * y->stride - y->padding;
    uint8_t *words = self->layers + self->parts.before * MIDGE_WORD_BYTES;
    for (int32_t tap = 0; tap < y->taps; tap += job->products->depth, words += self->layer_bytes) {
        const uint8_t *rows[MAX_DEPTH];
        for (int32_t i = 0; i < MAX_DEPTH; i++) {
            // A tap past the last has the weight 0, so any row will do.
            const uint8_t *input = midge_input_row(
                job, &self->row, top + MIDGE_MIN(tap + i, y->taps - 1) * y->dilation);
            rows[i] = input ? input + self->parts.skipped * midge_input_bytes(job->params)
                            : self->padding;
        }
        if (job->params->type == MIDGE_TILED_Q16)
            interleave_q16((const void *)rows[0], (const void *)rows[1], self->parts.inside,
                           (void *)words);
        else
            midge_q8_for(job->kernels, job->params)
                ->interleave(rows, self->parts.inside, job->params->input.flip, words);
    }
    compute(self, self->kernel.words, 0, (uint32_t)self->row.x.outputs);
}

// Steps -------------------------------------------------------------------------------------------

static void run_tile(const void *argument, uint32_t task, uint32_t worker) {
    const midge_tiled_job *job = argument;
    const midge_tiled_params *params = job->params;
    const midge_window *window = &params->shape.window;
    const uint32_t channels = params->pixel_group * (uint32_t)params->shape.input_channels;
    depthwise self = {job, midge_tile_at(job, task, worker)};
    self.taps = (midge_tap *)(void *)self.row.scratch;
    self.kernel = (midge_depthwise){
        .taps = self.taps,
        .words = midge_depthwise_words(window, job->products),
        .channels = channels,
        .input_stride = (size_t)window->x.stride * channels * MIDGE_WORD_BYTES,
        .weights = job->weights,
        .output_stride = channels * midge_result_bytes(params),
        .epilogue = params->epilogue,
    };
    if (params->type == MIDGE_TILED_HYBRID)
        self.kernel.input_format = (const midge_row_format *)job->extra + self.row.batch;
    if (params->type != MIDGE_TILED_F32)
        start_layers(&self);

    const bool takes_whole_rows =
        params->type == MIDGE_TILED_F32 && params->pixel_group == 1 && suits_row_kernel(&window->x);
    const int32_t end = self.row.y.first + self.row.y.outputs;
    for (self.row.y.outputs = 1;;) {
        if (takes_whole_rows)
            compute_float_row(&self);
        else if (params->type == MIDGE_TILED_F32)
            compute_floats(&self);
        else
            compute_integers(&self);
        midge_finish_tile(job, &self.row);
        if (++self.row.y.first == end || !midge_should_continue(job->call))
            break;
        self.row.pixel += (uint32_t)window->x.output;
        if (!params->holding_bytes)
            self.row.results += (size_t)(window->x.output * params->shape.output_channels) *
                                midge_result_bytes(params);
    }
}

static midge_status run(const midge_call *call) {
    return midge_run_tiled(call, run_tile);
}

static const char *name_f32(const midge_kernels *kernels) {
    return kernels->f32->products.depthwise_name;
}

static const char *name_q8(const midge_kernels *kernels) {
    return kernels->q8->products.depthwise_name;
}

const midge_step_kind midge_step_depthwise_f32 = MIDGE_TILED_KIND("depthwise_f32", name_f32);
const midge_step_kind midge_step_depthwise_q8 = MIDGE_TILED_KIND("depthwise_q8", name_q8);
