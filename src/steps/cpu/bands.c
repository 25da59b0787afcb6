#include "steps/cpu/bands.h"

#include "base/error.h"
#include "steps/cpu/tile.h"

typedef struct {
    const midge_call *call;
    const midge_step *steps[MIDGE_MAX_BAND_LAYERS];
} bands;

typedef struct {
    int32_t first;
    int32_t end;
} row_range;

static row_range inputs_of(const midge_window_axis *y, row_range outputs) {
    const int32_t origin = outputs.first * y->stride - y->padding;
    const int32_t inputs = midge_inputs_under(y, outputs.end - outputs.first);
    return (row_range){MIDGE_MAX(origin, 0), origin + MIDGE_MIN(inputs, y->input - origin)};
}

// What a task knows about the rows in a layer's buffer, which is a ring.
typedef struct {
    int32_t origin; // The row that went to the start of the buffer.
    int32_t end;    // The first row that has not been computed.
} ring;

typedef struct {
    const bands *job;
    const midge_bands_params *params;
    uint32_t image;
    uint32_t worker;
    ring rings[MIDGE_MAX_BAND_LAYERS];
} stripe;

static uint32_t place_in_ring(const stripe *self, uint32_t number, int32_t row) {
    return (uint32_t)(row - self->rings[number].origin) % self->params->layers[number].held_rows;
}

// Runs a layer as a convolution of its own, whose input is only the rows under `outputs`.
// `output_row` says where in the output operand the first of them goes.
static void run_layer(const stripe *self, uint32_t number, row_range outputs, size_t output_row) {
    const midge_band_layer *layer = &self->params->layers[number];
    const midge_step *step = self->job->steps[number];
    midge_tiled_params params = *(const midge_tiled_params *)midge_step_params(step);
    midge_window *window = &params.shape.window;
    const row_range inputs = inputs_of(&layer->y, outputs);
    const int32_t rows = outputs.end - outputs.first;
    if (layer->joins_rows) {
        window->x.input = rows * ((int32_t)layer->input_row / params.shape.input_channels);
        window->x.output = window->x.input / window->x.stride;
    } else {
        window->batches = 1;
        window->y.input = inputs.end - inputs.first;
        window->y.output = rows;
        window->y.padding += inputs.first - outputs.first * window->y.stride;
    }

    midge_band band = {outputs.first, self->worker, .first_output = output_row * layer->output_row};
    size_t input_row = (size_t)self->image * (size_t)layer->y.input + (size_t)inputs.first;
    if (number > 0) {
        const uint32_t size = layer[-1].held_rows,
                       start = place_in_ring(self, number - 1, inputs.first);
        input_row = (size_t)self->worker * size;
        if (start + (uint32_t)(inputs.end - inputs.first) <= size) {
            input_row += start;
        } else {
            band.ring_rows = size;
            band.ring_start = start;
        }
    }
    band.first_input = input_row * layer->input_row;
    step->kind->run(&(midge_call){&params, step->operands, self->job->call->context, step->next,
                                  &band.first_row});
}

// Computes the rows that a layer's ring lacks, in two parts if they wrap around.
static void fill_ring(const stripe *self, uint32_t number, row_range rows) {
    const uint32_t size = self->params->layers[number].held_rows;
    while (rows.first < rows.end) {
        const uint32_t place = place_in_ring(self, number, rows.first);
        const int32_t end = rows.first + MIDGE_MIN(rows.end - rows.first, (int32_t)(size - place));
        run_layer(self, number, (row_range){rows.first, end}, (size_t)self->worker * size + place);
        rows.first = end;
    }
}

static void run_band(stripe *self, row_range outputs) {
    const midge_band_layer *layers = self->params->layers;
    const uint32_t last = self->params->layer_count - 1;

    // Work backwards to find the rows that each layer must add, until a layer has all it needs.
    row_range added[MIDGE_MAX_BAND_LAYERS];
    uint32_t first = last;
    for (added[last] = outputs; first > 0 && added[first].first < added[first].end; first--) {
        const row_range needed = inputs_of(&layers[first].y, added[first]);
        ring *held = &self->rings[first - 1];
        if (held->end <= needed.first)
            *held = (ring){needed.first, needed.first};
        added[first - 1] = (row_range){held->end, needed.end};
        held->end = needed.end;
    }
    for (uint32_t i = first; i < last; i++)
        fill_ring(self, i, added[i]);
    run_layer(self, last, outputs,
              (size_t)self->image * (size_t)layers[last].y.output + (size_t)outputs.first);
}

static void run_stripe(const void *argument, uint32_t task, uint32_t worker) {
    const bands *job = argument;
    const midge_bands_params *params = job->call->params;
    stripe self = {job, params, task / params->stripes, worker};
    const midge_part rows = midge_part_of((size_t)params->layers[params->layer_count - 1].y.output,
                                          1, params->stripes, task % params->stripes);
    const uint32_t count = (uint32_t)midge_divide_up(rows.count, params->rows);
    for (uint32_t i = 0; i < count && midge_should_continue(job->call); i++) {
        const midge_part band = midge_part_of(rows.count, 1, count, i);
        const int32_t first = (int32_t)(rows.first + band.first);
        run_band(&self, (row_range){first, first + (int32_t)band.count});
    }
}

static midge_status run(const midge_call *call) {
    const midge_bands_params *params = call->params;
    bands self = {call};
    const midge_step *step = call->following;
    uint32_t number = 0;
    do {
        // A step without a block prepares a constant for the maps of a layer.
        for (; !step->kind->has_block; step = step->next)
            MIDGE_TRY(midge_run_block(step, 1, call->context));
        self.steps[number++] = step;
        for (uint32_t left = 1 + ((const midge_chain *)midge_step_params(step))->steps; left;
             left--)
            step = step->next;
    } while (number < params->layer_count);
    midge_parallel_for(call->context->parallel, run_stripe, &self,
                       params->images * params->stripes);
    return MIDGE_OK;
}

const midge_step_kind midge_step_bands = {.run = run, .name = "bands", .has_block = true};
