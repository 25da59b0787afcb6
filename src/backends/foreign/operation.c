#include "backends/foreign/operation.h"

#include "base/shape.h"
#include "ops/custom.h"

static midge_tensor listed_tensor(const midge_node_view *view, midge_vector list, size_t position) {
    const int32_t index = position < list.count ? midge_vector_int32(list, (uint32_t)position) : -1;
    if (index < 0)
        return (midge_tensor){.index = -1, .name = ""};
    if (!view->node)
        return midge_file_tensor(&view->graph->file, index);
    midge_tensor tensor = midge_graph_tensor(view->graph, index);
    if (!midge_node_is_constant(view->node, &tensor))
        tensor.data = NULL;
    return tensor;
}

static midge_tensor input_at(const midge_operation *self, size_t position) {
    return listed_tensor(midge_node_view_of(self), midge_node_view_of(self)->file.inputs, position);
}

static midge_tensor output_at(const midge_operation *self, size_t position) {
    return listed_tensor(midge_node_view_of(self), midge_node_view_of(self)->file.outputs,
                         position);
}

static float scale_of(const midge_operation *self, const midge_tensor *tensor, size_t channel) {
    const midge_subgraph *file = &midge_node_view_of(self)->graph->file;
    if (!tensor || (uint32_t)tensor->index >= file->tensors.count)
        return 0;
    const midge_vector scales = midge_file_quantization(file, tensor->index).scales;
    channel = scales.count == 1 ? 0 : channel;
    return channel < scales.count ? midge_vector_float(scales, (uint32_t)channel) : 0;
}

static midge_flex find_custom_option(const midge_operation *self, const char *key) {
    return midge_flex_find(midge_flex_root(self->custom_options), key);
}

static bool read_custom_number(const midge_operation *self, const char *key, size_t item,
                               double *value) {
    if (!key)
        return false;
    const midge_flex option = find_custom_option(self, key);
    double found;
    if (!(item == 0 && midge_flex_real(option, &found)) &&
        !(item < midge_flex_count(option) &&
          midge_flex_real(midge_flex_at(option, (uint32_t)item), &found)))
        return false;
    *value = found;
    return true;
}

static midge_string read_custom_text(const midge_operation *self, const char *key) {
    return key ? midge_flex_bytes(find_custom_option(self, key)) : (midge_string){NULL, 0};
}

midge_node_view midge_view_node(const midge_graph *graph, uint32_t index, midge_node *node) {
    const midge_node_source source = midge_source_of(graph, index);
    const midge_subgraph subgraph = source.is_copy ? midge_source_subgraph(graph) : graph->file;
    const midge_file_node file =
        midge_file_node_at(&subgraph, source.is_copy ? source.node : index);
    const midge_opcode opcode = midge_file_opcode(subgraph.file, file.opcode_index);
    const midge_vector options = midge_file_custom_options(subgraph.file, &file);
    const char *name = midge_opcode_name(opcode);
    const midge_operation base = {
        .name = name ? name : "",
        .is_custom = opcode.builtin == TFL_OP_CUSTOM,
        .version = midge_file_opcode_version(subgraph.file, file.opcode_index),
        .node = (int32_t)source.node,
        .input_count = file.inputs.count,
        .output_count = file.outputs.count,
        .custom_options = {(const char *)options.items, options.count},
        .input = input_at,
        .output = output_at,
        .scale = scale_of,
        .number = read_custom_number,
        .text = read_custom_text,
        .subgraph = subgraph.index,
    };
    return (midge_node_view){base, graph, file, node};
}

midge_status midge_expand_constants(midge_node *node) {
    for (uint32_t i = 0; i < node->file.inputs.count; i++) {
        midge_tensor input = midge_node_input(node, i);
        if (!input.bytes || node->graph->tensors[input.index].origin != MIDGE_ORIGIN_DEFERRED)
            continue;
        MIDGE_TRY(midge_node_read(node, &input));
        midge_tensor_record *record = &node->graph->tensors[input.index];
        if (!midge_graph_place(node->graph, input.data, &record->place))
            return MIDGE_ERROR_MEMORY;
        record->origin = MIDGE_ORIGIN_NEEDS_COPY;
    }
    return MIDGE_OK;
}

midge_shape *midge_declared_output_shapes(const midge_node *node) {
    const midge_vector outputs = node->file.outputs;
    midge_shape *shapes =
        midge_allocate(node->graph->memory, MIDGE_TEMPORARY, outputs.count, sizeof *shapes);
    for (uint32_t i = 0; shapes && i < outputs.count; i++)
        shapes[i] = midge_file_tensor(&node->graph->file, midge_vector_int32(outputs, i)).shape;
    return shapes;
}

bool midge_has_reshaped_input(const midge_node *node) {
    for (uint32_t i = 0; i < node->file.inputs.count; i++) {
        const int32_t index = midge_vector_int32(node->file.inputs, i);
        if (index >= 0 && node->graph->tensors[index].shape)
            return true;
    }
    return false;
}

bool midge_has_free_output(const midge_node *node) {
    for (uint32_t i = 0; i < node->file.outputs.count; i++) {
        const midge_shape signature = midge_file_shape_signature(
            &node->graph->file, midge_vector_int32(node->file.outputs, i));
        for (int32_t axis = 0; axis < signature.rank; axis++) {
            if (signature.dims[axis] < 0)
                return true;
        }
    }
    return false;
}

midge_status midge_set_foreign_outputs(midge_node *node, const midge_shape *shapes) {
    for (uint32_t i = 0; i < node->file.outputs.count; i++) {
        const midge_tensor output =
            midge_file_tensor(&node->graph->file, midge_vector_int32(node->file.outputs, i));
        if (!midge_type_bits(output.type))
            return midge_unsupported_tensor(
                node, &output, "has type %s, which only Midge's own operators can write",
                midge_type_name(output.type));
        MIDGE_TRY(midge_node_set_output(node, i, output.type, &shapes[i]));
    }
    return MIDGE_OK;
}
