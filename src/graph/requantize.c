#include "graph/requantize.h"

#include <math.h>

#include "base/shape.h"
#include "graph/emit.h"
#include "steps/requantize.h"

enum {
    CONVERTIBLE = MIDGE_SET_Q8 | MIDGE_SET_Q16,
    INTEGERS = MIDGE_SET_SIGNED | MIDGE_SET_UNSIGNED | MIDGE_SET_Q4 | MIDGE_SET(MIDGE_UINT4),
};

// Checks ------------------------------------------------------------------------------------------

bool midge_quantized_alike(const midge_tensor *a, const midge_tensor *b) {
    if (a->type != b->type || !midge_type_in(a->type, INTEGERS) || a->scale == 0.0f ||
        b->scale == 0.0f)
        return true;
    const float half_step = midge_type_bits(a->type) <= 8 ? 0x1p-9f : 0x1p-17f; // Of the range.
    return a->zero_point == b->zero_point && fabsf(a->scale - b->scale) <= half_step * b->scale;
}

// A node may drop or add channels, but each that it keeps must keep its scale and zero point.
static bool channels_alike(const midge_quantization *few, const midge_quantization *many) {
    int32_t found = 0;
    for (int32_t i = 0; i < (int32_t)many->scales.count; i++) {
        const int32_t next = few->scales.count == 1 ? 0 : found;
        found += next < (int32_t)few->scales.count &&
                 midge_quantization_scale(few, next) == midge_quantization_scale(many, i) &&
                 midge_quantization_zero_point(few, next) == midge_quantization_zero_point(many, i);
    }
    return few->scales.count == 0 ||
           (uint32_t)found == (few->scales.count == 1 ? many : few)->scales.count;
}

static bool is_convertible(const midge_tensor *tensor) {
    return midge_type_in(tensor->type, CONVERTIBLE) && tensor->scale > 0.0f &&
           tensor->scale <= FLT_MAX && tensor->zero_point >= midge_type_lowest(tensor->type) &&
           tensor->zero_point <= (int32_t)midge_type_highest(tensor->type);
}

midge_status midge_compare_quantization(midge_node *node, const midge_tensor *input,
                                        const midge_tensor *output) {
    if (input->type != output->type || !midge_type_in(input->type, INTEGERS))
        return MIDGE_OK;
    const midge_quantization a = midge_node_quantization(node, input);
    const midge_quantization b = midge_node_quantization(node, output);
    const bool a_has_fewer = a.scales.count < b.scales.count;
    if (a.scales.count > 1 || b.scales.count > 1
            ? channels_alike(a_has_fewer ? &a : &b, a_has_fewer ? &b : &a)
            : midge_quantized_alike(input, output))
        return MIDGE_OK;
    midge_node_record *record = &node->graph->nodes[node->index];
    record->requantizes = true;
    // A node that is folded by now has no steps to add to.
    if (is_convertible(input) && is_convertible(output) && !record->folded)
        return MIDGE_OK;
    return midge_unsupported_tensor(node, input, "must have the scale and zero point of tensor %d",
                                    (int)output->index);
}

static bool is_copied(const midge_node *node, uint32_t position) {
    return node->def->copied_inputs >> MIDGE_MIN(position, 7) & 1;
}

// Only splits copy to more than their first output.
static uint32_t copy_count(const midge_node *node) {
    return node->def->arity.outputs == MIDGE_ANY_COUNT ? node->file.outputs.count : 1;
}

// Arithmetic on int32 and int64 works on the stored values, so any scales must be equal.
static bool computes_wide_integers(const midge_node *node) {
    const midge_op_def *def = node->def;
    const midge_type type = midge_node_output(node, 0).type;
    return (type == MIDGE_INT32 || type == MIDGE_INT64) && !def->copied_inputs &&
           !def->has_effects && def->code >= 0 && def->code != TFL_OP_QUANTIZE &&
           def->code != TFL_OP_CUSTOM;
}

midge_status midge_check_copied_inputs(midge_node *node) {
    const bool checks_all = computes_wide_integers(node);
    for (uint32_t i = 0; i < node->file.inputs.count; i++) {
        for (uint32_t copy = 0; (checks_all || is_copied(node, i)) && copy < copy_count(node);
             copy++) {
            const midge_tensor input = midge_node_input(node, i);
            const midge_tensor output = midge_node_output(node, copy);
            MIDGE_TRY(midge_compare_quantization(node, &input, &output));
        }
    }
    return MIDGE_OK;
}

// Lowering ----------------------------------------------------------------------------------------

// Converts as many elements as `counted` has. The arithmetic is that of TensorFlow Lite's uint8
// CONCATENATION, which is the one such operator that requantises there.
static midge_status emit(midge_node *node, const midge_tensor *from, const midge_tensor *to,
                         const midge_tensor *counted, const midge_operand *operands) {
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
    for (uint32_t i = 0; i < copy_count(node); i++) {
        const midge_tensor output = midge_node_output(node, i);
        const midge_operand place = midge_operand_of(node, &output);
        if (!midge_quantized_alike(input, &output))
            MIDGE_TRY(emit(node, input, &output, &output, (midge_operand[]){place, place}));
    }
    return MIDGE_OK;
}

// An input's other record, which says that its elements are in a converted copy.
typedef struct {
    midge_tensor_record record;
    int32_t index;
} stand_in;

static void exchange(midge_graph *graph, stand_in *input) {
    const midge_tensor_record other = graph->tensors[input->index];
    graph->tensors[input->index] = input->record;
    input->record = other;
}

static midge_status lower_on_converted_inputs(midge_node *node, const midge_operator *row) {
    midge_graph *graph = node->graph;
    const midge_tensor output = midge_node_output(node, 0);
    stand_in *inputs =
        midge_allocate(graph->memory, MIDGE_TEMPORARY, node->file.inputs.count, sizeof *inputs);
    if (!inputs)
        return MIDGE_ERROR_MEMORY;
    uint32_t count = 0;
    for (uint32_t i = 0; i < node->file.inputs.count; i++) {
        const midge_tensor input = midge_node_input(node, i);
        if (!is_copied(node, i) || midge_quantized_alike(&input, &output))
            continue;
        const midge_operand operands[] = {midge_operand_of(node, &input),
                                          midge_scratch(node, input.bytes)};
        MIDGE_TRY(emit(node, &input, &output, &input, operands));
        inputs[count] = (stand_in){graph->tensors[input.index], input.index};
        inputs[count].record.place = operands[1];
        inputs[count].record.last_reader = node->index;
        inputs[count++].record.origin = MIDGE_ORIGIN_RUNTIME;
    }

    for (uint32_t i = 0; i < count; i++)
        exchange(graph, &inputs[i]);
    const midge_status status = row->lower(node);
    while (count) // Backwards, since a tensor may be listed twice.
        exchange(graph, &inputs[--count]);
    return status;
}

// A node that picks from one input, such as GATHER, converts only what it has picked.
midge_status midge_lower_requantizing(midge_node *node, const midge_operator *row) {
    const midge_tensor data = midge_node_input(node, node->def->data_input);
    if (node->def->copied_inputs != MIDGE_COPIES(node->def->data_input) ||
        (node->file.outputs.count == 1 && midge_node_output(node, 0).bytes >= data.bytes))
        return lower_on_converted_inputs(node, row);
    MIDGE_TRY(row->lower(node));
    return convert_outputs(node, &data);
}
