#include "format/tflite.h"

#include <string.h>

#include "base/shape.h"
#include "base/text.h"
#include "base/type.h"
#include "format/tflite_parts.h"

midge_vector midge_file_vector(midge_file file, midge_field field) {
    return midge_table_vector(midge_flatbuffer_root(file.bytes), field);
}

midge_vector midge_file_buffer_bytes(midge_file file, uint32_t index) {
    const midge_extent buffer = midge_file_buffer(file, index);
    return (midge_vector){midge_extent_start(file, buffer), (uint32_t)buffer.size};
}

static midge_table find_metadata(midge_file file, const char *name) {
    const midge_vector entries = midge_file_vector(file, TFL_MODEL_METADATA);
    for (uint32_t i = 0; i < entries.count; i++) {
        const midge_table entry = midge_vector_table(entries, i);
        if (midge_same_text(midge_table_string(entry, TFL_METADATA_NAME), name) &&
            midge_table_integer(entry, TFL_METADATA_BUFFER) <
                midge_file_vector(file, TFL_MODEL_BUFFERS).count)
            return entry;
    }
    return (midge_table){NULL};
}

bool midge_file_has_metadata(midge_file file, const char *name) {
    return find_metadata(file, name).start != NULL;
}

midge_vector midge_file_metadata(midge_file file, const char *name) {
    const midge_table entry = find_metadata(file, name);
    if (!entry.start)
        return (midge_vector){NULL, 0};
    return midge_file_buffer_bytes(file, (uint32_t)midge_table_integer(entry, TFL_METADATA_BUFFER));
}

midge_subgraph midge_file_subgraph(midge_file file, uint32_t index) {
    const midge_table table =
        midge_vector_table(midge_file_vector(file, TFL_MODEL_SUBGRAPHS), index);
    return (midge_subgraph){
        .file = file,
        .index = index,
        .tensors = midge_table_vector(table, TFL_SUB_GRAPH_TENSORS),
        .nodes = midge_table_vector(table, TFL_SUB_GRAPH_OPERATORS),
        .inputs = midge_table_vector(table, TFL_SUB_GRAPH_INPUTS),
        .outputs = midge_table_vector(table, TFL_SUB_GRAPH_OUTPUTS),
    };
}

const char *midge_file_signature_key(midge_file file, size_t signature) {
    const midge_vector signatures = midge_file_vector(file, TFL_MODEL_SIGNATURE_DEFS);
    if (signature >= signatures.count)
        return NULL;
    return midge_table_string(midge_vector_table(signatures, (uint32_t)signature),
                              TFL_SIGNATURE_DEF_SIGNATURE_KEY);
}

midge_entry midge_file_entry(midge_file file, int32_t signature) {
    if (signature == MIDGE_NO_SIGNATURE) {
        const midge_subgraph first = midge_file_subgraph(file, 0);
        return (midge_entry){first, first.inputs, first.outputs, false};
    }
    const midge_table table =
        midge_vector_table(midge_file_vector(file, TFL_MODEL_SIGNATURE_DEFS), (uint32_t)signature);
    const int64_t subgraph = midge_table_integer(table, TFL_SIGNATURE_DEF_SUBGRAPH_INDEX);
    const bool exists = subgraph < midge_file_vector(file, TFL_MODEL_SUBGRAPHS).count;
    return (midge_entry){midge_file_subgraph(file, exists ? (uint32_t)subgraph : 0),
                         midge_table_vector(table, TFL_SIGNATURE_DEF_INPUTS),
                         midge_table_vector(table, TFL_SIGNATURE_DEF_OUTPUTS), true};
}

midge_port midge_entry_port(const midge_entry *entry, size_t port) {
    const bool is_input = port < entry->inputs.count;
    const midge_vector side = is_input ? entry->inputs : entry->outputs;
    const uint32_t position = (uint32_t)(is_input ? port : port - entry->inputs.count);
    if (!entry->has_aliases)
        return (midge_port){midge_vector_int32(side, position), NULL};
    const midge_table alias = midge_vector_table(side, position);
    return (midge_port){(int32_t)midge_table_integer(alias, TFL_TENSOR_MAP_TENSOR_INDEX),
                        midge_table_string(alias, TFL_TENSOR_MAP_NAME)};
}

midge_tensor midge_entry_tensor(const midge_entry *entry, size_t port) {
    const midge_port found = midge_entry_port(entry, port);
    midge_tensor tensor = midge_file_tensor(&entry->subgraph, found.tensor);
    if (found.alias)
        tensor.name = found.alias;
    return tensor;
}

midge_extent midge_file_buffer(midge_file file, uint32_t index) {
    if (index == 0)
        return (midge_extent){0, 0};
    const midge_table table = midge_vector_table(midge_file_vector(file, TFL_MODEL_BUFFERS), index);
    const midge_vector data = midge_table_vector(table, TFL_BUFFER_DATA);
    if (data.count)
        return (midge_extent){(uint64_t)(data.items - file.bytes), data.count};
    return midge_file_outer_extent(table, TFL_BUFFER_OFFSET, TFL_BUFFER_SIZE);
}

midge_extent midge_file_outer_extent(midge_table table, midge_field offset, midge_field size) {
    const midge_extent extent = {(uint64_t)midge_table_integer(table, offset),
                                 (uint64_t)midge_table_integer(table, size)};
    // An offset of 1 is a writer's placeholder, and means that there is no data.
    return extent.offset > 1 ? extent : (midge_extent){0, 0};
}

midge_shape midge_file_shape(midge_vector dims) {
    midge_shape shape = {.rank = (int32_t)MIDGE_MIN(dims.count, INT32_MAX)};
    for (uint32_t axis = 0; axis < MIDGE_MIN(dims.count, MIDGE_MAX_RANK); axis++)
        shape.dims[axis] = midge_vector_int32(dims, axis);
    return shape;
}

static midge_table tensor_table(const midge_subgraph *subgraph, int32_t tensor) {
    return midge_vector_table(subgraph->tensors, (uint32_t)tensor);
}

static MIDGE_ALWAYS_INLINE midge_type tensor_type(midge_table table) {
    const uint8_t *code = midge_inline_field(table, TFL_TENSOR_TYPE);
    return code ? (midge_type)(*code + 1) : MIDGE_FLOAT32;
}

static MIDGE_ALWAYS_INLINE midge_vector vector_in(midge_table table, midge_field field) {
    return midge_vector_at(midge_inline_target(table, field));
}

// The converter declares the result of NumericVerify with the type of its quantised input, and
// leaves it to the kernel to make that float32. It always gives the result this kind of name.
static bool is_verify_result(const midge_subgraph *subgraph, int32_t tensor, midge_table table) {
    static const char prefix[] = "NumericVerify/";
    const char *name = (const char *)vector_in(table, TFL_TENSOR_NAME).items;
    if (!name || name[0] != prefix[0] || strncmp(name, prefix, sizeof prefix - 1) != 0)
        return false;
    const midge_vector dims = vector_in(table, TFL_TENSOR_SHAPE);
    return midge_checked_bytes(dims.items, dims.count, MIDGE_FLOAT32) != MIDGE_BAD_SHAPE &&
           midge_file_storage(subgraph, tensor) == MIDGE_STORAGE_NONE;
}

static MIDGE_ALWAYS_INLINE midge_type true_type(const midge_subgraph *subgraph, int32_t tensor,
                                                midge_table table) {
    return MIDGE_HOSTED && is_verify_result(subgraph, tensor, table) ? MIDGE_FLOAT32
                                                                     : tensor_type(table);
}

midge_type midge_file_type(const midge_subgraph *subgraph, int32_t tensor) {
    return true_type(subgraph, tensor, tensor_table(subgraph, tensor));
}

uint32_t midge_file_declared_bytes(const midge_subgraph *subgraph, int32_t tensor) {
    const midge_table table = tensor_table(subgraph, tensor);
    const midge_vector dims = vector_in(table, TFL_TENSOR_SHAPE);
    return midge_checked_bytes(dims.items, dims.count, tensor_type(table));
}

bool midge_file_is_variable(const midge_subgraph *subgraph, int32_t tensor) {
    return midge_table_integer(tensor_table(subgraph, tensor), TFL_TENSOR_IS_VARIABLE) != 0;
}

// Sets `buffer`, unless the storage is variable, external or sparse.
static midge_storage find_storage(const midge_subgraph *subgraph, int32_t tensor,
                                  midge_extent *buffer) {
    const midge_table table = tensor_table(subgraph, tensor);
    if (midge_table_integer(table, TFL_TENSOR_IS_VARIABLE))
        return MIDGE_STORAGE_VARIABLE;
    if (midge_table_integer(table, TFL_TENSOR_EXTERNAL_BUFFER))
        return MIDGE_STORAGE_EXTERNAL;
    if (midge_table_child(table, TFL_TENSOR_SPARSITY).start)
        return MIDGE_STORAGE_SPARSE;
    *buffer =
        midge_file_buffer(subgraph->file, (uint32_t)midge_table_integer(table, TFL_TENSOR_BUFFER));
    const uint32_t bytes =
        buffer->size ? midge_file_declared_bytes(subgraph, tensor) : MIDGE_BAD_SHAPE;
    if (bytes == MIDGE_BAD_SHAPE)
        return MIDGE_STORAGE_NONE;
    // midge_file_read accepts a short buffer only in a model that has compression metadata.
    return buffer->size < bytes ? MIDGE_STORAGE_COMPRESSED : MIDGE_STORAGE_DENSE;
}

midge_storage midge_file_storage(const midge_subgraph *subgraph, int32_t tensor) {
    midge_extent buffer;
    return find_storage(subgraph, tensor, &buffer);
}

midge_vector midge_file_data(const midge_subgraph *subgraph, int32_t tensor) {
    midge_extent buffer;
    if (find_storage(subgraph, tensor, &buffer) != MIDGE_STORAGE_DENSE)
        return (midge_vector){NULL, 0};
    return (midge_vector){midge_extent_start(subgraph->file, buffer), (uint32_t)buffer.size};
}

static int32_t zero_point_at(midge_vector points, size_t index) {
    if (!points.count)
        return 0;
    int64_t point;
    memcpy(&point, points.items + index * sizeof point, sizeof point);
    return midge_saturate(point);
}

void midge_read_declaration(const midge_subgraph *subgraph, int32_t tensor, midge_tensor *result) {
    const midge_table table = tensor_table(subgraph, tensor);
    const uint8_t *name = vector_in(table, TFL_TENSOR_NAME).items;
    result->index = tensor;
    result->type = true_type(subgraph, tensor, table);
    result->name = name ? (const char *)name : "";
    result->data = NULL;

    midge_vector dims = vector_in(table, TFL_TENSOR_SHAPE);
    result->bytes = midge_checked_bytes(dims.items, dims.count, result->type);
    result->shape.rank = (int32_t)dims.count;
    if (result->bytes == MIDGE_BAD_SHAPE) {
        result->bytes = dims.count = 0;
        result->shape.rank = 1;
    }
    for (size_t axis = 0; axis < MIDGE_MAX_RANK; axis++)
        result->shape.dims[axis] =
            axis < dims.count ? (int32_t)midge_flat_u32(dims.items + 4 * axis) : 0;

    const midge_table quantization = {midge_inline_target(table, TFL_TENSOR_QUANTIZATION)};
    result->scale = 0.0f;
    result->zero_point = 0;
    if (!quantization.start)
        return;
    const midge_vector scales = vector_in(quantization, TFL_QUANTIZATION_PARAMETERS_SCALE);
    if (scales.count == 1) {
        memcpy(&result->scale, scales.items, sizeof result->scale);
        result->zero_point =
            zero_point_at(vector_in(quantization, TFL_QUANTIZATION_PARAMETERS_ZERO_POINT), 0);
    }
}

midge_tensor midge_file_tensor(const midge_subgraph *subgraph, int32_t tensor) {
    const midge_vector data = midge_file_data(subgraph, tensor);
    midge_tensor result;
    midge_read_declaration(subgraph, tensor, &result);
    result.data = (void *)data.items;
    if (result.type == MIDGE_STRING)
        result.bytes = data.count;
    return result;
}

midge_shape midge_file_shape_signature(const midge_subgraph *subgraph, int32_t tensor) {
    const midge_vector signature =
        midge_table_vector(tensor_table(subgraph, tensor), TFL_TENSOR_SHAPE_SIGNATURE);
    const midge_shape shape = midge_file_tensor(subgraph, tensor).shape;
    return signature.count == (uint32_t)shape.rank ? midge_file_shape(signature) : shape;
}

bool midge_file_has_rank(const midge_subgraph *subgraph, int32_t tensor) {
    return midge_table_integer(tensor_table(subgraph, tensor), TFL_TENSOR_HAS_RANK) != 0;
}

midge_quantization midge_file_quantization(const midge_subgraph *subgraph, int32_t tensor) {
    const midge_table owner = tensor_table(subgraph, tensor);
    const midge_table table = midge_table_child(owner, TFL_TENSOR_QUANTIZATION);
    // Some of TFLite Micro's models give a bias the axis of its filter.
    const bool has_axes = midge_table_vector(owner, TFL_TENSOR_SHAPE).count > 1;
    return (midge_quantization){
        .scales = midge_table_vector(table, TFL_QUANTIZATION_PARAMETERS_SCALE),
        .zero_points = midge_table_vector(table, TFL_QUANTIZATION_PARAMETERS_ZERO_POINT),
        .axis = has_axes ? (int32_t)midge_table_integer(
                               table, TFL_QUANTIZATION_PARAMETERS_QUANTIZED_DIMENSION)
                         : 0,
        .has_details = midge_table_integer(table, TFL_QUANTIZATION_PARAMETERS_DETAILS_TYPE) != 0,
    };
}

float midge_quantization_scale(const midge_quantization *quantization, int32_t channel) {
    const midge_vector scales = quantization->scales;
    return scales.count ? midge_vector_float(scales, scales.count > 1 ? (uint32_t)channel : 0) : 0;
}

int32_t midge_quantization_zero_point(const midge_quantization *quantization, int32_t channel) {
    const midge_vector points = quantization->zero_points;
    return zero_point_at(points, points.count > 1 ? (size_t)channel : 0);
}

bool midge_file_blockwise(const midge_subgraph *subgraph, int32_t tensor, midge_blockwise *found) {
    const midge_table table = midge_table_member(
        midge_table_child(tensor_table(subgraph, tensor), TFL_TENSOR_QUANTIZATION),
        TFL_QUANTIZATION_PARAMETERS_DETAILS, &midge_tflite_schema,
        TFL_BLOCKWISE_QUANTIZATION_SCALES);
    *found = (midge_blockwise){
        .block_size = (int32_t)midge_table_integer(table, TFL_BLOCKWISE_QUANTIZATION_BLOCK_SIZE),
        .has_extras = midge_table_integer(table, TFL_BLOCKWISE_QUANTIZATION_ZERO_POINTS) >= 0 ||
                      midge_table_vector(table, TFL_BLOCKWISE_QUANTIZATION_BLOCK_SHAPE).count,
    };
    const int64_t scales = midge_table_integer(table, TFL_BLOCKWISE_QUANTIZATION_SCALES);
    if (table.start && scales >= 0 && scales < subgraph->tensors.count)
        found->scales = midge_file_tensor(subgraph, (int32_t)scales);
    return table.start != NULL;
}

const char *midge_opcode_name(midge_opcode opcode) {
    if (opcode.builtin == TFL_OP_CUSTOM)
        return opcode.custom_name;
    const char *name = midge_tflite_operator_names;
    for (int32_t code = 0; *name; code++, name += strlen(name) + 1) {
        if (code == opcode.builtin)
            return name;
    }
    return NULL;
}

midge_opcode midge_file_opcode(midge_file file, uint32_t index) {
    const midge_table table =
        midge_vector_table(midge_file_vector(file, TFL_MODEL_OPERATOR_CODES), index);
    // Old files have only the 8-bit field, and new ones put 127 there when the code is larger.
    const int64_t narrow = midge_table_integer(table, TFL_OPERATOR_CODE_DEPRECATED_BUILTIN_CODE);
    const int64_t wide = midge_table_integer(table, TFL_OPERATOR_CODE_BUILTIN_CODE);
    return (midge_opcode){(int32_t)MIDGE_MAX(narrow, wide),
                          midge_table_string(table, TFL_OPERATOR_CODE_CUSTOM_CODE)};
}

int32_t midge_file_opcode_version(midge_file file, uint32_t index) {
    const midge_vector codes = midge_file_vector(file, TFL_MODEL_OPERATOR_CODES);
    return (int32_t)midge_table_integer(midge_vector_table(codes, index),
                                        TFL_OPERATOR_CODE_VERSION);
}

midge_file_node midge_file_node_at(const midge_subgraph *subgraph, uint32_t index) {
    const midge_table table = midge_vector_table(subgraph->nodes, index);
    return (midge_file_node){
        .table = table,
        .opcode_index = (uint32_t)midge_table_integer(table, TFL_OPERATOR_OPCODE_INDEX),
        .inputs = midge_table_vector(table, TFL_OPERATOR_INPUTS),
        .outputs = midge_table_vector(table, TFL_OPERATOR_OUTPUTS),
    };
}

midge_table midge_file_options(const midge_file_node *node, midge_field field) {
    const midge_schema *schema = &midge_tflite_schema;
    const midge_table first =
        midge_table_member(node->table, TFL_OPERATOR_BUILTIN_OPTIONS, schema, field);
    return first.start
               ? first
               : midge_table_member(node->table, TFL_OPERATOR_BUILTIN_OPTIONS2, schema, field);
}

midge_callees midge_file_callees(midge_file file, const midge_file_node *node) {
    static const struct {
        int32_t code;
        uint32_t count;
        midge_field fields[2];
    } callers[] = {
        {TFL_OP_IF, 2, {TFL_IF_OPTIONS_ELSE_SUBGRAPH_INDEX, TFL_IF_OPTIONS_THEN_SUBGRAPH_INDEX}},
        {TFL_OP_WHILE,
         2,
         {TFL_WHILE_OPTIONS_COND_SUBGRAPH_INDEX, TFL_WHILE_OPTIONS_BODY_SUBGRAPH_INDEX}},
        {TFL_OP_CALL_ONCE, 1, {TFL_CALL_ONCE_OPTIONS_INIT_SUBGRAPH_INDEX}},
        {TFL_OP_STABLEHLO_COMPOSITE,
         1,
         {TFL_STABLE_HLO_COMPOSITE_OPTIONS_DECOMPOSITION_SUBGRAPH_INDEX}},
    };
    const int32_t code = midge_file_opcode(file, node->opcode_index).builtin;
    midge_callees callees = {0};
    if (code == TFL_OP_STABLEHLO_CASE) {
        const midge_field field = TFL_STABLEHLO_CASE_OPTIONS_BRANCH_SUBGRAPH_INDICES;
        callees.listed = midge_table_vector(midge_file_options(node, field), field);
        callees.count = callees.listed.count;
    }
    for (size_t i = 0; i < MIDGE_COUNT(callers); i++) {
        while (callers[i].code == code && callees.count < callers[i].count) {
            const midge_field field = callers[i].fields[callees.count];
            callees.named[callees.count++] =
                (int32_t)midge_table_integer(midge_file_options(node, field), field);
        }
    }
    return callees;
}

midge_callees midge_file_combiner(midge_file file, const midge_file_node *node) {
    const int32_t code = midge_file_opcode(file, node->opcode_index).builtin;
    if (code != TFL_OP_STABLEHLO_SCATTER && code != TFL_OP_STABLEHLO_REDUCE_WINDOW)
        return (midge_callees){0};
    const midge_field field = code == TFL_OP_STABLEHLO_SCATTER
                                  ? TFL_STABLEHLO_SCATTER_OPTIONS_UPDATE_COMPUTATION_SUBGRAPH_INDEX
                                  : TFL_STABLEHLO_REDUCE_WINDOW_OPTIONS_BODY_SUBGRAPH_INDEX;
    const int64_t index = midge_table_integer(midge_file_options(node, field), field);
    return (midge_callees){1, .named = {(int32_t)index}};
}

midge_vector midge_file_custom_options(midge_file file, const midge_file_node *node) {
    const midge_vector inline_bytes = midge_table_vector(node->table, TFL_OPERATOR_CUSTOM_OPTIONS);
    if (inline_bytes.count)
        return inline_bytes;
    const midge_extent outer =
        midge_file_outer_extent(node->table, TFL_OPERATOR_LARGE_CUSTOM_OPTIONS_OFFSET,
                                TFL_OPERATOR_LARGE_CUSTOM_OPTIONS_SIZE);
    return (midge_vector){file.bytes + outer.offset, (uint32_t)outer.size};
}
