#include "backends/mcu/layer.h"

#include "midge/operators.h"
#include "ops/movement/pad.h"
#include "ops/nn/weighted.h"

static bool reads_only_constants(const midge_node *node) {
    for (uint32_t i = 1; i < node->file.inputs.count; i++) {
        if (!midge_node_input_is_constant(node, i))
            return false;
    }
    return true;
}

static bool is_convolution(const midge_node *node) {
    return node->def->code == TFL_OP_CONV_2D || node->def->code == TFL_OP_DEPTHWISE_CONV_2D;
}

bool midge_mcu_is_plain_layer(const midge_node *node) {
    return is_convolution(node)
               ? reads_only_constants(node)
               : node->def->code == TFL_OP_MAX_POOL_2D || node->def->code == TFL_OP_AVERAGE_POOL_2D;
}

// Padding -----------------------------------------------------------------------------------------

// The steps assume that no window lies wholly before or wholly after the input.
static bool reaches_input(const midge_window_axis *axis) {
    return axis->padding < midge_window_span(axis) &&
           (axis->output - 1) * axis->stride - axis->padding < axis->input;
}

static bool claims_pad(midge_node *pad) {
    midge_node layer;
    if (!midge_mcu_only_reader(pad, &layer) || !is_convolution(&layer) ||
        !reads_only_constants(&layer) || !midge_node_registration(&layer, &midge_mcu_backend))
        return false;
    // An earlier back end might claim the layer, and then nothing would do the padding.
    if (pad->graph->settings->backends[0] != &midge_mcu_backend)
        return false;
    midge_window window = ((const midge_convolution_options *)layer.options)->shape.window;
    return midge_fuse_pad(pad, &window) && reaches_input(&window.y) && reaches_input(&window.x);
}

static midge_status leave_to_layer(midge_node *pad) {
    (void)pad;
    return MIDGE_OK;
}

const midge_operator midge_op_pad_mcu = {&midge_pad_def, MIDGE_SET_I8,
                                         .backend = &midge_mcu_backend, .claims = claims_pad,
                                         .lower = leave_to_layer};

// The tensor that a layer's step reads. With a fused PAD, that is the PAD's input, and the padding
// is added to `window`.
static midge_tensor find_input(const midge_node *node, midge_window *window) {
    const midge_node_record *records = node->graph->nodes;
    uint32_t before = node->index;
    while (before > 0 && records[before - 1].folded)
        before--;
    if (before == 0 || records[before - 1].backend != records[node->index].backend)
        return midge_node_input(node, 0);
    const midge_node pad = midge_graph_node(node->graph, before - 1);
    return midge_node_input(midge_mcu_is_pad(&pad) && midge_fuse_pad(&pad, window) ? &pad : node,
                            0);
}

// Overlap -----------------------------------------------------------------------------------------

// How far the output must start before or after the input, if the two overlap. Writing an output
// pixel must not overwrite input that this pixel or a later one reads. The distance is a sum of one
// term for each axis.
static midge_overlap find_overlap(const midge_mcu_layer *layer) {
    const int32_t batches = layer->window.batches;
    const midge_window_axis axes[] = {
        layer->window.x, layer->window.y, {batches, batches, 1, 1, 1, 0}};
    int32_t input_stride = layer->input_channels, output_stride = layer->output_channels;
    midge_overlap total = {output_stride, input_stride};
    for (const midge_window_axis *axis = axes; axis < axes + MIDGE_COUNT(axes); axis++) {
        midge_overlap most = {0, 0};
        // Along an axis, each distance is linear in the output index, apart from one bend where the
        // input's edge starts or stops clipping windows. So its maximum is at an end, or next to
        // the bend.
        const int32_t span = (int32_t)midge_window_span(axis);
        const int32_t turns[] = {0, axis->padding / axis->stride,
                                 (axis->input + axis->padding - span) / axis->stride,
                                 axis->output - 1};
        for (size_t i = 0; i < 2 * MIDGE_COUNT(turns); i++) {
            const int32_t output =
                midge_clamp(turns[i / 2] + (int32_t)(i % 2), 0, axis->output - 1);
            const int32_t origin = output * axis->stride - axis->padding;
            const int32_t first = MIDGE_MAX(origin, 0);
            const int32_t last = MIDGE_MIN(origin + span, axis->input) - 1;
            most.before = MIDGE_MAX(most.before, output * output_stride - first * input_stride);
            most.after = MIDGE_MAX(most.after, last * input_stride - output * output_stride);
        }
        total = (midge_overlap){total.before + most.before, total.after + most.after};
        input_stride *= axis->input;
        output_stride *= axis->output;
    }
    return total;
}

midge_status midge_mcu_emit_layer(midge_node *node, const midge_step_kind *kind,
                                  midge_mcu_layer *layer, size_t params_size,
                                  midge_operand *operands) {
    const midge_tensor input = find_input(node, &layer->window);
    const midge_overlap overlap = find_overlap(layer);
    layer->input_rows = layer->window.batches * layer->window.y.input;
    layer->output_rows = layer->window.batches * layer->window.y.output;
    layer->lead = overlap.before;
    operands[MIDGE_MCU_INPUT] = midge_operand_of(node, &input);
    operands[MIDGE_MCU_OUTPUT] = midge_output_operand(node, 0);
    if (reads_only_constants(node))
        midge_allow_overlap(node, operands[MIDGE_MCU_OUTPUT], operands[MIDGE_MCU_INPUT], overlap);
    return midge_emit(node, kind, layer, params_size, operands);
}
