#include "backends/cpu/bands.h"

#include "backends/cpu/arrange.h"
#include "backends/cpu/layer.h"
#include "backends/cpu/lowerings.h"
#include "backends/cpu/maps.h"
#include "backends/cpu/packing.h"
#include "base/shape.h"
#include "ops/nn/weighted.h"
#include "steps/cpu/tile.h"

enum {
    // A smaller result stays in the cache anyway. With threads, bands still save them a wait.
    LEAST_RESULT_BYTES = 384 * 1024,
    LEAST_SHARED_RESULT_BYTES = 32 * 1024,
    WANTED_RING_BYTES = 256 * 1024, // For all of a thread's rings together.
    MOST_BYTES = 704 * 1024,        // For those rings and the weights.
    // A layer is slower on a band with fewer pixels, or in strips with fewer rows.
    LEAST_PIXELS = 96,
    LEAST_STRIP_ROWS = 8,
};

// Links -------------------------------------------------------------------------------------------

static bool is_convolution(const midge_node *node) {
    return node->def == &midge_conv_2d_def || node->def == &midge_depthwise_conv_2d_def;
}

// A map finds its operands by an element's position in the result. A position in a ring tells the
// channel, but not the row. So a map may read only the group's own results, and constants with one
// value or one for each channel.
static bool suits_band(midge_node_group *fused, uint32_t member, const midge_tensor *result) {
    const midge_node *node = &fused->nodes[member];
    const int32_t channels = result->shape.dims[3];
    for (uint32_t i = 0; member > midge_head_position(fused) && i < node->file.inputs.count; i++) {
        const midge_tensor input = midge_node_input(node, i);
        const int32_t count = midge_shape_count(&input.shape);
        const bool is_small =
            count == 1 || (count == channels && input.shape.dims[input.shape.rank - 1] == channels);
        if (!midge_group_writes(fused, input.index) &&
            !(is_small && midge_node_is_constant(node, &input)))
            return false;
    }
    const midge_tensor output = midge_node_output(node, 0);
    const bool is_last = member + 1 == fused->count;
    return output.type == result->type && midge_shape_equal(&output.shape, &result->shape) &&
           !midge_is_reshape(node) &&
           (is_last ||
            node->graph->tensors[output.index].last_reader <= midge_last_node(fused)->index);
}

bool midge_may_pass_bands(midge_node_group *fused, const midge_node *reader) {
    const midge_node *last = midge_last_node(fused);
    const midge_tensor result = midge_node_output(last, 0);
    const midge_tensor_record *record = &last->graph->tensors[result.index];
    const size_t least =
        last->graph->settings->threads > 1 ? LEAST_SHARED_RESULT_BYTES : LEAST_RESULT_BYTES;
    if (result.bytes < least || result.shape.rank != 4 || record->last_reader != reader->index ||
        record->place.region != MIDGE_REGION_NONE ||
        midge_node_input(reader, 0).index != result.index)
        return false;
    for (uint32_t i = midge_head_position(fused); i < fused->count; i++) {
        if (!suits_band(fused, i, &result))
            return false;
    }
    return true;
}

// Sizes -------------------------------------------------------------------------------------------

// The rows of each layer that lie under `rows` rows of the last one. Returns the size of them all.
static uint64_t hold_rows(midge_bands *self, uint32_t rows) {
    midge_band_layer *layers = self->params.layers;
    uint64_t bytes = 0;
    self->params.rows = rows;
    for (uint32_t i = self->params.layer_count - 1; i > 0; i--) {
        rows =
            (uint32_t)MIDGE_MIN(midge_inputs_under(&layers[i].y, (int32_t)rows), layers[i].y.input);
        layers[i - 1].held_rows = rows;
        bytes += (uint64_t)rows * layers[i - 1].output_row * self->element_bytes;
    }
    return bytes;
}

// Chooses the stripes and the bands. Returns false if bands would not pay.
static bool size_bands(midge_bands *self, uint32_t threads) {
    midge_bands_params *params = &self->params;
    const midge_band_layer *layers = params->layers;
    const uint32_t height = (uint32_t)layers[params->layer_count - 1].y.output;
    params->stripes = params->images % threads == 0 || params->images >= 4 * threads ? 1 : threads;
    const uint32_t stripe = height / params->stripes;
    if (stripe == 0)
        return false;

    // Neighbouring stripes may repeat at most an eighth of a layer.
    hold_rows(self, stripe);
    uint32_t least = 1;
    for (uint32_t i = 0; i < params->layer_count; i++) {
        const uint64_t rows = (uint64_t)layers[i].y.output;
        if (params->stripes > 1 && 8 * (uint64_t)layers[i].held_rows * params->stripes > 9 * rows)
            return false;
        least = MIDGE_MAX(least,
                          (uint32_t)((self->least_rows[i] * (uint64_t)height + rows - 1) / rows));
    }
    uint32_t rows = MIDGE_MIN(least, stripe);
    while (rows < stripe && hold_rows(self, rows + 1) <= WANTED_RING_BYTES)
        rows++;
    if (hold_rows(self, rows) + self->weight_bytes > MOST_BYTES)
        return false;
    // The rings stand in for the tensors, and must be no larger.
    for (uint32_t i = 0; i < params->layer_count; i++) {
        if ((uint64_t)layers[i].held_rows * threads > (uint64_t)layers[i].y.output * params->images)
            return false;
    }
    return true;
}

static bool always_reads_input(const midge_window_axis *y) {
    const int64_t extent = ((int64_t)y->taps - 1) * y->dilation + 1;
    return y->padding >= 0 && y->padding < extent && extent <= y->input &&
           ((int64_t)y->output - 1) * y->stride - y->padding < y->input;
}

bool midge_add_to_bands(midge_bands *self, midge_node_group *fused) {
    const uint32_t head = midge_head_position(fused), number = self->params.layer_count;
    const midge_node *node = &fused->nodes[head];
    const uint32_t threads = node->graph->settings->threads;
    midge_arrangement layer;
    if (number == MIDGE_MAX_BAND_LAYERS || !is_convolution(node) ||
        midge_lowering_of(node)->lower != midge_lower_packed_layer ||
        !midge_arrange(node, head ? &fused->nodes[0] : NULL, 0, &layer))
        return false;
    const midge_tiled_params *params = &layer.params;
    const midge_window *window = &params->shape.window;
    const midge_shape input = midge_node_input(&fused->nodes[0], 0).shape,
                      output = midge_node_output(node, 0).shape;
    const bool joins_rows = layer.variant.rows == MIDGE_ROWS_JOINED;
    const midge_window_axis y =
        joins_rows ? (midge_window_axis){output.dims[1], output.dims[1], 1, 1, 1, 0} : window->y;
    if ((params->type != MIDGE_TILED_F32 && params->type != MIDGE_TILED_Q8) ||
        layer.method == MIDGE_BY_WINOGRAD || layer.variant.rows == MIDGE_ROWS_FROM_COLUMNS ||
        params->holding_bytes || params->is_parallel != (threads > 1) || !always_reads_input(&y) ||
        (joins_rows && output.dims[2] % window->x.stride) ||
        output.dims[1] * output.dims[2] < LEAST_PIXELS)
        return false;

    // If windows overlap, the rows under one band may wrap around the end of the input's ring. Only
    // a float depthwise layer can read such rows.
    if (number && midge_inputs_under(&y, 1) > y.stride &&
        (params->type != MIDGE_TILED_F32 || layer.method != MIDGE_BY_DEPTHWISE))
        return false;

    midge_bands more = *self;
    more.params.images = (uint32_t)output.dims[0];
    more.params.layers[more.params.layer_count++] =
        (midge_band_layer){y, (uint32_t)(input.dims[2] * input.dims[3]),
                           (uint32_t)(output.dims[2] * output.dims[3]), 0, joins_rows};
    more.last_nodes[number] = midge_last_node(fused)->index;
    more.least_rows[number] = params->is_in_strips
                                  ? LEAST_STRIP_ROWS
                                  : (uint32_t)midge_divide_up(LEAST_PIXELS, (size_t)output.dims[2]);
    more.element_bytes = (uint32_t)midge_result_bytes(params);
    more.weight_bytes += midge_packed_bytes(&layer);
    if (number && !size_bands(&more, threads))
        return false;
    *self = more;
    return true;
}

// Steps -------------------------------------------------------------------------------------------

midge_status midge_begin_bands(midge_bands *self, midge_node_group *first) {
    // The first layer's input is read until the last layer ends, so it must stay alive until then.
    midge_node end = *midge_last_node(first);
    end.index = self->last_nodes[self->params.layer_count - 1];
    const midge_tensor input = midge_node_input(&first->nodes[0], 0);
    midge_operand_of(&end, &input);
    MIDGE_TRY(end.emit_status);

    midge_node *node = &first->nodes[midge_head_position(first)];
    const midge_operand none = {MIDGE_REGION_NONE, 0};
    MIDGE_TRY(midge_emit(node, &midge_step_bands, &self->params, sizeof self->params, &none));
    self->block = midge_begin_block(node);
    self->first_buffer = node->emitter->buffers.count;
    return MIDGE_OK;
}

void midge_place_band(const midge_bands *self, uint32_t number, midge_node_group *fused) {
    const midge_band_layer *layer = &self->params.layers[number];
    midge_node *last = midge_last_node(fused);
    if (number + 1 < self->params.layer_count)
        last->graph->tensors[midge_node_output(last, 0).index].place = midge_worker_scratch(
            last, (uint64_t)layer->held_rows * layer->output_row * self->element_bytes, true);
}

void midge_end_bands(const midge_bands *self, midge_node *last) {
    midge_end_block(last, self->block);
    // The layers take turns, so all their buffers are live from the first layer to the last.
    midge_buffer *buffers = last->emitter->buffers.items;
    for (uint32_t i = self->first_buffer; i < last->emitter->buffers.count; i++) {
        buffers[i].first = self->last_nodes[0];
        buffers[i].last = MIDGE_MAX(buffers[i].last, last->index);
    }
}
