// Lowers a node whose `copied_inputs` differ from its output in scale or zero point.

#include "ops/requantize.h"

#include "graph/requantize.h"
#include "graph/stand_in.h"
#include "steps/elementwise/requantize.h"

// Converts as many elements as `counted` has. The arithmetic matches TensorFlow Lite's uint8
// CONCATENATION, the only copying operator that requantises in TensorFlow Lite.
static midge_status emit_requantize(midge_node *node, const midge_tensor *from,
                                    const midge_tensor *to, const midge_tensor *counted,
                                    const midge_operand *operands) {
    const float factor = from->scale * (1.0f / to->scale);
    const midge_requantize_params params = {
        .count = (uint32_t)midge_shape_count(&counted->shape),
        .factor = factor,
        .offset = (float)-from->zero_point * factor,
        .output = {(int16_t)to->zero_point, (int16_t)midge_type_lowest(to->type),
                   (int16_t)midge_type_highest(to->type)},
        .type = (int16_t)to->type,
    };
    return midge_emit(node, &midge_step_requantize, &params, sizeof params, operands);
}

static midge_status convert_outputs(midge_node *node, const midge_tensor *input) {
    for (uint32_t i = 0; i < midge_copy_count(node); i++) {
        const midge_tensor output = midge_node_output(node, i);
        const midge_operand place = midge_operand_of(node, &output);
        if (!midge_quantized_alike(input, &output))
            MIDGE_TRY(
                emit_requantize(node, input, &output, &output, (midge_operand[]){place, place}));
    }
    return MIDGE_OK;
}

static midge_status lower_on_converted_inputs(midge_node *node,
                                              const midge_operator *registration) {
    midge_graph *graph = node->graph;
    const midge_tensor output = midge_node_output(node, 0);
    midge_stand_in *inputs =
        midge_allocate(graph->memory, MIDGE_TEMPORARY, node->file.inputs.count, sizeof *inputs);
    if (!inputs)
        return MIDGE_ERROR_MEMORY;
    uint32_t count = 0;
    for (uint32_t i = 0; i < node->file.inputs.count; i++) {
        const midge_tensor input = midge_node_input(node, i);
        if (!midge_copies_input(node, i) || midge_quantized_alike(&input, &output))
            continue;
        const midge_operand operands[] = {midge_operand_of(node, &input),
                                          midge_scratch(node, input.bytes)};
        MIDGE_TRY(emit_requantize(node, &input, &output, &input, operands));
        midge_make_stand_in(node, input.index, operands[1], &inputs[count++]);
    }

    for (uint32_t i = 0; i < count; i++)
        midge_swap_stand_in(graph, &inputs[i]);
    const midge_status status = registration->lower(node);
    while (count)
        midge_swap_stand_in(graph, &inputs[--count]);
    return status;
}

// A node that picks elements from one input, such as GATHER, converts only the picked elements.
static midge_status lower_requantize(midge_node *node, const midge_operator *registration) {
    const midge_tensor data = midge_node_input(node, node->def->data_input);
    if (node->def->copied_inputs != MIDGE_COPIES(node->def->data_input) ||
        (node->file.outputs.count == 1 && midge_node_output_bytes(node, 0) >= data.bytes))
        return lower_on_converted_inputs(node, registration);
    MIDGE_TRY(registration->lower(node));
    return convert_outputs(node, &data);
}

midge_status midge_open_requantize(const midge_options *options, midge_settings *settings,
                                   midge_memory *memory, midge_error *error) {
    (void)options;
    (void)memory;
    (void)error;
    settings->lower_requantizing = lower_requantize;
    return MIDGE_OK;
}

static const midge_op_def requantize = {MIDGE_CODE_REQUANTIZE};

const midge_operator midge_op_requantize = {&requantize, .open = midge_open_requantize};
