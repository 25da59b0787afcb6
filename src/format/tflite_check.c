// What a FlatBuffer verifier cannot know: that a model's indices, shapes and sizes agree.

#include <string.h>

#include "base/error.h"
#include "base/shape.h"
#include "base/type.h"
#include "format/tflite_parts.h"

typedef struct {
    midge_file file;
    uint64_t size;
    uint32_t buffer_count;
    bool may_be_compressed;
    midge_error *error;
} checker;

static midge_status check_index(const checker *model, const char *what, int64_t index,
                                uint32_t count) {
    if (index >= 0 && index < count)
        return MIDGE_OK;
    return midge_fail(model->error, MIDGE_ERROR_MODEL, "refers to %s %lld, but there are %u", what,
                      (long long)index, (unsigned)count);
}

static midge_status check_count(const checker *model, const char *what, midge_vector items,
                                uint32_t limit) {
    if (items.count <= limit)
        return MIDGE_OK;
    return midge_fail(model->error, MIDGE_ERROR_UNSUPPORTED, "there are %u %s, and the limit is %u",
                      (unsigned)items.count, what, (unsigned)limit);
}

static midge_status check_extent(const checker *model, midge_extent extent) {
    const bool is_inside =
        extent.offset <= model->size && extent.size <= model->size - extent.offset;
    if (is_inside && SIZE_MAX > UINT32_MAX && extent.size > UINT32_MAX)
        return midge_fail(model->error, MIDGE_ERROR_UNSUPPORTED,
                          "has %llu bytes, and the limit is 4 GiB",
                          (unsigned long long)extent.size);
    if (is_inside)
        return MIDGE_OK;
    return midge_fail(model->error, MIDGE_ERROR_MODEL,
                      "has %llu bytes at offset %llu, but the file is truncated to %llu bytes",
                      (unsigned long long)extent.size, (unsigned long long)extent.offset,
                      (unsigned long long)model->size);
}

// Each check writes a message without a subject. On failure, this puts the subject in front, such
// as "tensor 3 ".
static midge_status about(const checker *model, const char *what, uint32_t index,
                          midge_status status) {
    if (status != MIDGE_OK)
        midge_error_prepend(model->error, "%s %u ", what, (unsigned)index);
    return status;
}

static midge_status check_tensor_list(const checker *model, const midge_subgraph *subgraph,
                                      midge_vector list, bool may_omit) {
    for (uint32_t i = 0; i < list.count; i++) {
        const int32_t tensor = midge_vector_int32(list, i);
        if (tensor != -1 || !may_omit)
            MIDGE_TRY(check_index(model, "tensor", tensor, subgraph->tensors.count));
    }
    return MIDGE_OK;
}

static midge_shape shape_as_stored(const midge_subgraph *subgraph, int32_t tensor) {
    const midge_table table = midge_vector_table(subgraph->tensors, (uint32_t)tensor);
    return midge_file_shape(midge_table_vector(table, TFL_TENSOR_SHAPE));
}

static midge_status check_quantization(const checker *model, const midge_subgraph *subgraph,
                                       int32_t tensor) {
    const midge_quantization found = midge_file_quantization(subgraph, tensor);
    const uint32_t scales = found.scales.count;
    if (found.has_details || scales == 0)
        return MIDGE_OK;
    if (found.zero_points.count > 1 && found.zero_points.count != scales)
        return midge_fail(model->error, MIDGE_ERROR_MODEL, "has %u scales but %u zero points",
                          (unsigned)scales, (unsigned)found.zero_points.count);
    if (scales == 1 || midge_file_declared_bytes(subgraph, tensor) == MIDGE_BAD_SHAPE)
        return MIDGE_OK;
    const midge_shape shape = shape_as_stored(subgraph, tensor);
    if (found.axis < 0 || found.axis >= shape.rank || (uint32_t)shape.dims[found.axis] != scales)
        return midge_fail(model->error, MIDGE_ERROR_MODEL,
                          "has %u scales along axis %d, which does not fit its shape %p",
                          (unsigned)scales, (int)found.axis, midge_as_text(&shape));
    return MIDGE_OK;
}

static midge_status check_tensor(const checker *model, const midge_subgraph *subgraph,
                                 int32_t tensor) {
    const midge_table table = midge_vector_table(subgraph->tensors, (uint32_t)tensor);
    const int64_t type_code = midge_table_integer(table, TFL_TENSOR_TYPE);
    if (type_code < 0 || type_code + 1 >= MIDGE_TYPE_COUNT)
        return midge_fail(model->error, MIDGE_ERROR_UNSUPPORTED, "has the unknown type %d",
                          (int)type_code);
    const uint32_t buffer = (uint32_t)midge_table_integer(table, TFL_TENSOR_BUFFER);
    if (buffer)
        MIDGE_TRY(check_index(model, "buffer", buffer, model->buffer_count));

    if (midge_file_storage(subgraph, tensor) == MIDGE_STORAGE_COMPRESSED &&
        !model->may_be_compressed) {
        midge_tensor declared;
        midge_read_declaration(subgraph, tensor, &declared);
        return midge_fail(
            model->error, MIDGE_ERROR_MODEL, "has %llu bytes of data, but %s%p takes %zu",
            (unsigned long long)midge_file_buffer(model->file, buffer).size,
            midge_type_name(declared.type), midge_as_text(&declared.shape), declared.bytes);
    }
    return check_quantization(model, subgraph, tensor);
}

static midge_status check_node(const checker *model, const midge_subgraph *subgraph,
                               uint32_t index) {
    const midge_file_node node = midge_file_node_at(subgraph, index);
    const midge_vector opcodes = midge_file_vector(model->file, TFL_MODEL_OPERATOR_CODES);
    const midge_vector intermediates = midge_table_vector(node.table, TFL_OPERATOR_INTERMEDIATES);
    MIDGE_TRY(check_index(model, "operator code", node.opcode_index, opcodes.count));
    MIDGE_TRY(check_tensor_list(model, subgraph, node.inputs, true));
    MIDGE_TRY(check_tensor_list(model, subgraph, node.outputs, true));
    MIDGE_TRY(check_tensor_list(model, subgraph, intermediates, true));
    return check_extent(model, midge_file_outer_extent(node.table,
                                                       TFL_OPERATOR_LARGE_CUSTOM_OPTIONS_OFFSET,
                                                       TFL_OPERATOR_LARGE_CUSTOM_OPTIONS_SIZE));
}

static midge_status check_shapes(const checker *model, const midge_subgraph *subgraph,
                                 midge_vector tensors) {
    for (uint32_t i = 0; i < tensors.count; i++) {
        const int32_t index = midge_vector_int32(tensors, i);
        if (index < 0 || midge_file_declared_bytes(subgraph, index) != MIDGE_BAD_SHAPE)
            continue;
        const midge_shape shape = shape_as_stored(subgraph, index);
        return about(model, "tensor", (uint32_t)index,
                     midge_shape_check(&shape, midge_file_type(subgraph, index), model->error));
    }
    return MIDGE_OK;
}

static midge_status check_used_shapes(const checker *model, const midge_subgraph *subgraph) {
    MIDGE_TRY(check_shapes(model, subgraph, subgraph->inputs));
    for (uint32_t i = 0; i < subgraph->nodes.count; i++) {
        const midge_file_node node = midge_file_node_at(subgraph, i);
        MIDGE_TRY(check_shapes(model, subgraph, node.inputs));
        MIDGE_TRY(check_shapes(model, subgraph, node.outputs));
        MIDGE_TRY(check_shapes(model, subgraph,
                               midge_table_vector(node.table, TFL_OPERATOR_INTERMEDIATES)));
    }
    return check_shapes(model, subgraph, subgraph->outputs);
}

static midge_status in_subgraph(const checker *model, uint32_t index, midge_status status) {
    if (status != MIDGE_OK && index > 0)
        midge_error_prepend(model->error, "in subgraph %u, ", (unsigned)index);
    return status;
}

midge_status midge_file_check_shapes(const midge_subgraph *subgraph, midge_error *error) {
    const checker model = {.file = subgraph->file, .error = error};
    return in_subgraph(&model, subgraph->index, check_used_shapes(&model, subgraph));
}

static midge_status check_contents(const checker *model, const midge_subgraph *subgraph) {
    MIDGE_TRY(check_count(model, "tensors", subgraph->tensors, MIDGE_MAX_TENSORS));
    MIDGE_TRY(check_count(model, "nodes", subgraph->nodes, MIDGE_MAX_NODES));
    for (uint32_t i = 0; i < subgraph->tensors.count; i++)
        MIDGE_TRY(about(model, "tensor", i, check_tensor(model, subgraph, (int32_t)i)));
    for (uint32_t i = 0; i < subgraph->nodes.count; i++)
        MIDGE_TRY(about(model, "node", i, check_node(model, subgraph, i)));
    return subgraph->index == 0 ? midge_file_check_shapes(subgraph, model->error) : MIDGE_OK;
}

static midge_status check_subgraph(const checker *model, uint32_t index) {
    const midge_subgraph subgraph = midge_file_subgraph(model->file, index);
    const midge_vector ports[] = {subgraph.inputs, subgraph.outputs};
    for (size_t i = 0; i < MIDGE_COUNT(ports); i++)
        MIDGE_TRY(
            about(model, "subgraph", index, check_tensor_list(model, &subgraph, ports[i], false)));
    return in_subgraph(model, index, check_contents(model, &subgraph));
}

static midge_status check_signature(const checker *model, midge_table signature) {
    const int64_t index = midge_table_integer(signature, TFL_SIGNATURE_DEF_SUBGRAPH_INDEX);
    MIDGE_TRY(check_index(model, "subgraph", index,
                          midge_file_vector(model->file, TFL_MODEL_SUBGRAPHS).count));
    const uint32_t tensor_count = midge_file_subgraph(model->file, (uint32_t)index).tensors.count;
    const midge_field sides[] = {TFL_SIGNATURE_DEF_INPUTS, TFL_SIGNATURE_DEF_OUTPUTS};
    for (size_t side = 0; side < MIDGE_COUNT(sides); side++) {
        const midge_vector aliases = midge_table_vector(signature, sides[side]);
        for (uint32_t i = 0; i < aliases.count; i++) {
            const midge_table alias = midge_vector_table(aliases, i);
            const int64_t tensor = midge_table_integer(alias, TFL_TENSOR_MAP_TENSOR_INDEX);
            MIDGE_TRY(check_index(model, "tensor", tensor, tensor_count));
        }
    }
    return MIDGE_OK;
}

midge_status midge_file_check_signature(midge_file file, uint32_t signature, midge_error *error) {
    const checker model = {.file = file, .error = error};
    const midge_vector signatures = midge_file_vector(file, TFL_MODEL_SIGNATURE_DEFS);
    return about(&model, "signature", signature,
                 check_signature(&model, midge_vector_table(signatures, signature)));
}

static MIDGE_OWN_FRAME midge_status check_model(const checker *model) {
    const midge_file file = model->file;
    const int64_t version =
        midge_table_integer(midge_flatbuffer_root(file.bytes), TFL_MODEL_VERSION);
    if (version != 3)
        return midge_fail(model->error, MIDGE_ERROR_UNSUPPORTED,
                          "the model has schema version %lld, expected 3", (long long)version);

    for (uint32_t i = 0; i < model->buffer_count; i++)
        MIDGE_TRY(about(model, "buffer", i, check_extent(model, midge_file_buffer(file, i))));

    const midge_vector subgraphs = midge_file_vector(file, TFL_MODEL_SUBGRAPHS);
    if (subgraphs.count == 0)
        return midge_fail(model->error, MIDGE_ERROR_MODEL, "the model has no subgraph");
    MIDGE_TRY(check_count(model, "subgraphs", subgraphs, MIDGE_MAX_SUBGRAPHS));
    for (uint32_t i = 0; i < subgraphs.count; i++)
        MIDGE_TRY(check_subgraph(model, i));
    return MIDGE_OK;
}

midge_status midge_file_check(const void *bytes, size_t size, uint64_t end, midge_file *file,
                              midge_error *error) {
    MIDGE_TRY(midge_flatbuffer_verify(bytes, size, &midge_tflite_schema, TFL_TABLE_MODEL, error));

    *file = (midge_file){.bytes = bytes};
    return check_model(&(checker){
        .file = *file,
        .size = end,
        .buffer_count = midge_file_vector(*file, TFL_MODEL_BUFFERS).count,
        .may_be_compressed = midge_file_has_metadata(*file, "COMPRESSION_METADATA"),
        .error = error,
    });
}

midge_status midge_file_read(const void *bytes, size_t size, midge_file *file, midge_error *error) {
    if (size < 8)
        return midge_fail(error, MIDGE_ERROR_MODEL, "not a .tflite model: it has only %zu bytes",
                          size);
    if (memcmp((const uint8_t *)bytes + 4, "TFL3", 4) != 0)
        return midge_fail(error, MIDGE_ERROR_MODEL,
                          "not a .tflite model: the identifier TFL3 is missing");
    // A larger file keeps its weights beyond the FlatBuffer, whose own offsets have 32 bits.
    return midge_file_check(bytes, MIDGE_MIN(size, UINT32_MAX), size, file, error);
}
