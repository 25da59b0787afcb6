#include "format/tflite_writer.h"

#define TABLE(out, ...)                                                                            \
    midge_flat_table(&(out)->flat, (const midge_flat_value[]){__VA_ARGS__},                        \
                     MIDGE_COUNT(((const midge_flat_value[]){__VA_ARGS__})))

static uint32_t write_buffer(midge_file_writer *out, midge_flat_ref data) {
    midge_flat_append(&out->flat, &out->buffers, TABLE(out, {TFL_BUFFER_DATA, data}));
    return out->buffers.count - 1;
}

midge_file_writer midge_start_writing(void *buffer, size_t size) {
    const size_t skipped = MIDGE_MIN((size_t)(0 - (uintptr_t)buffer) % MIDGE_FLAT_ALIGNMENT, size);
    const size_t room =
        MIDGE_MIN(size - skipped, INT32_MAX) / MIDGE_FLAT_ALIGNMENT * MIDGE_FLAT_ALIGNMENT;
    uint8_t *start = (uint8_t *)buffer + skipped;
    midge_file_writer out = {{start + room, (uint32_t)room}};
    write_buffer(&out, 0); // Buffer 0 is empty, for the tensors that have no data.
    return out;
}

midge_flat_ref midge_write_quantization(midge_file_writer *out, midge_flat_ref scales,
                                        midge_flat_ref zero_points, int32_t axis) {
    return TABLE(out, {TFL_QUANTIZATION_PARAMETERS_SCALE, scales},
                 {TFL_QUANTIZATION_PARAMETERS_ZERO_POINT, zero_points},
                 {TFL_QUANTIZATION_PARAMETERS_QUANTIZED_DIMENSION, axis});
}

int32_t midge_write_tensor(midge_file_writer *out, const midge_tensor_parts *tensor) {
    const uint32_t buffer = tensor->data ? write_buffer(out, tensor->data) : 0;
    const midge_flat_ref shape = midge_flat_vector(&out->flat, tensor->shape.dims,
                                                   (size_t)tensor->shape.rank, sizeof(int32_t));
    const midge_flat_ref name = midge_flat_string(&out->flat, tensor->name);
    midge_flat_append(&out->flat, &out->tensors,
                      TABLE(out, {TFL_TENSOR_SHAPE, shape},
                            {TFL_TENSOR_TYPE, midge_type_in_file(tensor->type)},
                            {TFL_TENSOR_BUFFER, buffer}, {TFL_TENSOR_NAME, name},
                            {TFL_TENSOR_QUANTIZATION, tensor->quantization},
                            {TFL_TENSOR_IS_VARIABLE, tensor->is_variable},
                            {TFL_TENSOR_SPARSITY, tensor->sparsity}));
    return (int32_t)out->tensors.count - 1;
}

midge_table midge_written_tensor(const midge_file_writer *out, int32_t index) {
    const midge_flat_ref table = midge_flat_item(&out->flat, out->tensors, (uint32_t)index);
    return (midge_table){table ? out->flat.end - table : NULL};
}

// Each node has an operator code of its own.
void midge_write_node(midge_file_writer *out, const midge_node_parts *node) {
    const int32_t code = node->opcode.builtin;
    const midge_flat_ref name =
        midge_flat_string(&out->flat, code == TFL_OP_CUSTOM ? node->opcode.custom_name : NULL);
    midge_flat_append(
        &out->flat, &out->opcodes,
        TABLE(out, {TFL_OPERATOR_CODE_DEPRECATED_BUILTIN_CODE, MIDGE_MIN(code, INT8_MAX)},
              {TFL_OPERATOR_CODE_BUILTIN_CODE, code}, {TFL_OPERATOR_CODE_CUSTOM_CODE, name},
              {TFL_OPERATOR_CODE_VERSION, node->version}));

    midge_flat_ref options = 0;
    uint8_t tag = 0, later_tag = 0;
    if (node->option_count) {
        const uint32_t table = midge_field_table(node->options->field);
        options = midge_flat_table(&out->flat, node->options, node->option_count);
        tag = midge_union_tag(&midge_tflite_schema, TFL_UNION_BUILTIN_OPTIONS, table);
        later_tag = midge_union_tag(&midge_tflite_schema, TFL_UNION_BUILTIN_OPTIONS2, table);
    }
    midge_flat_append(&out->flat, &out->nodes,
                      TABLE(out, {TFL_OPERATOR_OPCODE_INDEX, out->opcodes.count - 1},
                            {TFL_OPERATOR_INPUTS, node->inputs},
                            {TFL_OPERATOR_OUTPUTS, node->outputs},
                            {TFL_OPERATOR_INTERMEDIATES, node->intermediates},
                            {TFL_OPERATOR_BUILTIN_OPTIONS_TYPE, tag},
                            {TFL_OPERATOR_BUILTIN_OPTIONS, tag ? options : 0},
                            {TFL_OPERATOR_BUILTIN_OPTIONS2_TYPE, later_tag},
                            {TFL_OPERATOR_BUILTIN_OPTIONS2, later_tag ? options : 0},
                            {TFL_OPERATOR_CUSTOM_OPTIONS, node->custom_options}));
}

void midge_end_subgraph(midge_file_writer *out, midge_flat_ref inputs, midge_flat_ref outputs) {
    const midge_flat_ref tensors = midge_flat_end_list(&out->flat, out->tensors);
    const midge_flat_ref nodes = midge_flat_end_list(&out->flat, out->nodes);
    midge_flat_append(&out->flat, &out->subgraphs,
                      TABLE(out, {TFL_SUB_GRAPH_TENSORS, tensors}, {TFL_SUB_GRAPH_INPUTS, inputs},
                            {TFL_SUB_GRAPH_OUTPUTS, outputs}, {TFL_SUB_GRAPH_OPERATORS, nodes}));
    out->tensors = out->nodes = (midge_flat_list){0};
}

void midge_write_metadata(midge_file_writer *out, const char *name, midge_flat_ref data) {
    const uint32_t buffer = write_buffer(out, data);
    const midge_flat_ref text = midge_flat_string(&out->flat, name);
    midge_flat_append(&out->flat, &out->metadata,
                      TABLE(out, {TFL_METADATA_NAME, text}, {TFL_METADATA_BUFFER, buffer}));
}

midge_vector midge_finish_writing(midge_file_writer *out) {
    enum { SCHEMA_VERSION = 3 };
    const midge_flat_ref opcodes = midge_flat_end_list(&out->flat, out->opcodes);
    const midge_flat_ref subgraphs = midge_flat_end_list(&out->flat, out->subgraphs);
    const midge_flat_ref buffers = midge_flat_end_list(&out->flat, out->buffers);
    const midge_flat_ref metadata = midge_flat_end_list(&out->flat, out->metadata);
    const midge_flat_ref root =
        TABLE(out, {TFL_MODEL_VERSION, SCHEMA_VERSION}, {TFL_MODEL_OPERATOR_CODES, opcodes},
              {TFL_MODEL_SUBGRAPHS, subgraphs}, {TFL_MODEL_BUFFERS, buffers},
              {TFL_MODEL_METADATA, metadata});
    const uint8_t *start = midge_flat_finish(&out->flat, root, "TFL3");
    return (midge_vector){start, start ? out->flat.used : 0};
}
