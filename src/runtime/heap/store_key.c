#include "runtime/heap/store_key.h"

#include <string.h>

#include "format/flat_copy.h"
#include "graph/fold.h"

enum {
    FIRST_ROOM = 4096,
    GROWTH = 4,
    // Data up to this size is written out, since equal biases or shapes may be in separate buffers.
    MOST_WRITTEN_BYTES = 256,
    // A folded constant is described by the nodes that made it, up to this many tensors in all.
    MOST_TRACED_TENSORS = 64,
};

// A tag that says how the key describes the value of a tensor.
typedef enum { NO_VALUE, WRITTEN_OUT, IN_FILE, FOLDED, SPARSE, NUMBERED } value_kind;

// The key is written with the FlatBuffer writer, which can copy tables and gives vectors a length.
typedef struct {
    midge_flat_writer flat;
    const midge_source *files;
    midge_graph *graph;
    uint32_t traced_tensors;
    bool is_for_one_plan;
} key_writer;

static void put_bytes(key_writer *out, const void *bytes, size_t size) {
    midge_flat_vector(&out->flat, bytes, size, 1);
}

static void put_pair(key_writer *out, uint64_t first, uint64_t second) {
    midge_flat_vector(&out->flat, (const uint64_t[]){first, second}, 2, sizeof first);
}

static void put_table(key_writer *out, int32_t kind, midge_table table) {
    const midge_flat_copy copy = {&midge_tflite_schema, (uint32_t)kind, table};
    put_pair(out, (uint64_t)kind, kind < 0 ? 0 : midge_flat_copy_table(&out->flat, &copy));
}

// Large data in the model's files is identified by its address. Other data is written out: a
// rewritten model lasts only as long as its plan, so an address inside one would not stay valid.
static void put_data(key_writer *out, const void *data, size_t size) {
    const bool is_named = size > MOST_WRITTEN_BYTES && midge_source_holds(out->files, data);
    if (is_named)
        put_pair(out, (uintptr_t)data, size);
    else
        put_bytes(out, data, size);
    put_pair(out, is_named ? IN_FILE : WRITTEN_OUT, 0);
}

// Tensors -----------------------------------------------------------------------------------------

static void put_quantization(key_writer *out, int32_t index) {
    const midge_quantization found = midge_file_quantization(&out->graph->file, index);
    put_bytes(out, found.scales.items, found.scales.count * sizeof(float));
    // Weights have a zero point for each channel, and those are nearly always equal.
    const uint8_t *points = found.zero_points.items;
    const size_t point = sizeof(int64_t), bytes = found.zero_points.count * point;
    const bool are_equal = bytes && !memcmp(points, points + point, bytes - point);
    put_bytes(out, points, are_equal ? point : bytes);

    midge_blockwise blockwise;
    if (midge_file_blockwise(&out->graph->file, index, &blockwise)) {
        put_data(out, blockwise.scales.data, blockwise.scales.data ? blockwise.scales.bytes : 0);
        put_pair(out, blockwise.scales.type, (uint64_t)blockwise.block_size);
    }
    put_pair(out, (uint64_t)found.axis, found.has_details);
}

static void put_format(key_writer *out, int32_t index) {
    if (index >= 0)
        put_quantization(out, index);
    put_pair(out, index < 0 ? MIDGE_TYPE_NONE : midge_file_tensor(&out->graph->file, index).type,
             0);
}

static void put_sparse(key_writer *out, int32_t index) {
    const midge_subgraph *file = &out->graph->file;
    const midge_table table = midge_vector_table(file->tensors, (uint32_t)index);
    const midge_vector values = midge_file_buffer_bytes(
        file->file, (uint32_t)midge_table_integer(table, TFL_TENSOR_BUFFER));
    put_data(out, values.items, values.count);
    put_table(out, TFL_TABLE_SPARSITY_PARAMETERS, midge_table_child(table, TFL_TENSOR_SPARSITY));
    put_pair(out, SPARSE, 0);
}

static void put_node(key_writer *out, const midge_node *node);

// NOLINTBEGIN(misc-no-recursion): MOST_TRACED_TENSORS bounds the depth.
static void put_folded(key_writer *out, int32_t index, const midge_node *writer) {
    const midge_vector outputs = writer->file.outputs;
    const uint64_t traced =
        (uint64_t)out->traced_tensors + writer->file.inputs.count + outputs.count;
    if (traced > MOST_TRACED_TENSORS) {
        // A tensor of the file has the same value in every plan, so its number will do.
        out->is_for_one_plan |= !midge_is_source_tensor(out->graph, index);
        put_pair(out, out->graph->file.index, (uint64_t)index);
        put_pair(out, NUMBERED, 0);
        return;
    }
    out->traced_tensors = (uint32_t)traced;
    put_node(out, writer);
    uint32_t position = 0;
    while (midge_vector_int32(outputs, position) != index)
        position++;
    put_pair(out, FOLDED, position);
}

static void put_constant(key_writer *out, const midge_tensor *tensor) {
    midge_graph *graph = out->graph;
    const uint32_t writer = midge_folded_writers(graph)[tensor->index];
    put_bytes(out, tensor->shape.dims, (size_t)tensor->shape.rank * sizeof(int32_t));
    if (graph->tensors[tensor->index].is_per_plan) {
        // A transient constant outlasts the plan only if it is weights that a calling node passed
        // straight from the file.
        if (midge_source_holds(out->files, tensor->data))
            put_data(out, tensor->data, tensor->bytes);
        else
            out->is_for_one_plan = true;
    } else if (writer != MIDGE_NO_PRODUCER) {
        const midge_node node = midge_graph_node(graph, writer);
        put_folded(out, tensor->index, &node);
    } else if (midge_file_storage(&graph->file, tensor->index) == MIDGE_STORAGE_SPARSE) {
        put_sparse(out, tensor->index);
    } else {
        // The graph's own tensor may point to an aligned copy by now.
        const midge_tensor stored = midge_file_tensor(&graph->file, tensor->index);
        put_data(out, stored.data, stored.data ? stored.bytes : 0);
    }
}

// Nodes -------------------------------------------------------------------------------------------

static void put_formats(key_writer *out, midge_vector tensors) {
    for (uint32_t i = 0; i < tensors.count; i++)
        put_format(out, midge_vector_int32(tensors, i));
    put_pair(out, tensors.count, 0);
}

// The shapes of computed tensors are left out, so one constant serves every size of input.
static void put_node(key_writer *out, const midge_node *node) {
    static const midge_field unions[] = {TFL_OPERATOR_BUILTIN_OPTIONS,
                                         TFL_OPERATOR_BUILTIN_OPTIONS2};
    const midge_table table = node->file.table;
    for (uint32_t i = 0; i < node->file.inputs.count; i++) {
        const midge_tensor input = midge_node_input(node, i);
        if (input.index >= 0 && midge_node_is_constant(node, &input))
            put_constant(out, &input);
        else
            put_pair(out, NO_VALUE, 0);
    }
    put_formats(out, node->file.inputs);
    put_formats(out, node->file.outputs);
    put_formats(out, midge_table_vector(table, TFL_OPERATOR_INTERMEDIATES));
    for (size_t i = 0; i < MIDGE_COUNT(unions); i++) {
        // The offset of an empty union has not been verified, so it must not be read.
        const int32_t kind = midge_union_member(table, unions[i], &midge_tflite_schema);
        put_table(out, kind, kind < 0 ? (midge_table){NULL} : midge_table_child(table, unions[i]));
    }
    const midge_vector custom = midge_custom_options(node);
    put_bytes(out, custom.items, custom.count);
    put_pair(out, (uintptr_t)node->def, 0);
}
// NOLINTEND(misc-no-recursion)

static void put_recipe(key_writer *out, const midge_node *node, midge_derived_from from,
                       const midge_recipe *recipe) {
    if (from == MIDGE_FROM_NODE) {
        put_node(out, node);
    } else if (from == MIDGE_FROM_TENSOR) {
        const midge_tensor *tensor = recipe->argument;
        put_constant(out, tensor);
        put_format(out, tensor->index);
    } else {
        put_bytes(out, recipe->argument, recipe->bytes);
        out->is_for_one_plan = midge_node_has_per_plan_input(node);
    }
    put_pair(out, recipe->variant, recipe->bytes);
    put_bytes(out, (const void *)&recipe->fill, sizeof recipe->fill);
}

midge_status midge_make_store_key(const midge_source *files, const midge_node *node,
                                  midge_derived_from from, const midge_recipe *recipe,
                                  midge_store_key *key) {
    midge_memory *memory = node->graph->memory;
    const size_t mark = memory->used[MIDGE_TEMPORARY];
    *key = (midge_store_key){NULL, 0};
    for (uint64_t room = FIRST_ROOM; room <= INT32_MAX; room *= GROWTH) {
        uint8_t *buffer = midge_allocate(memory, MIDGE_TEMPORARY, (size_t)room, 1);
        if (!buffer)
            return MIDGE_ERROR_MEMORY;
        key_writer out = {{buffer + room, (uint32_t)room}, files, node->graph};
        put_recipe(&out, node, from, recipe);
        if (out.is_for_one_plan)
            break;
        if (!out.flat.is_full) {
            *key = (midge_store_key){out.flat.end - out.flat.used, out.flat.used};
            break;
        }
        midge_memory_rewind(memory, MIDGE_TEMPORARY, mark);
    }
    return MIDGE_OK;
}
