#include "format/sparse.h"

#include <string.h>

#include "base/error.h"
#include "base/shape.h"
#include "base/type.h"
#include "format/tflite_parts.h"

enum { MAX_LEVELS = 2 * MIDGE_MAX_RANK };

typedef struct {
    midge_vector values;
    midge_type type;
} integers;

// One level of the tree. In a sparse level, the children of node n of the level above are the
// entries of `indices` from segments[n] up to segments[n + 1].
typedef struct {
    int32_t extent;
    int32_t stride; // In the dense tensor.
    bool is_dense;
    integers segments;
    integers indices;
} level;

typedef struct {
    midge_tensor tensor;
    const uint8_t *values;
    size_t value_bytes;
    uint32_t level_count;
    level levels[MAX_LEVELS];
} tree;

static int64_t integer_at(const integers *list, size_t index) {
    return midge_load_integer(list->type, list->values.items, index);
}

static integers read_integers(midge_table table, midge_field union_field) {
    static const struct {
        midge_field field;
        midge_type type;
    } members[] = {{TFL_INT32_VECTOR_VALUES, MIDGE_INT32},
                   {TFL_UINT16_VECTOR_VALUES, MIDGE_UINT16},
                   {TFL_UINT8_VECTOR_VALUES, MIDGE_UINT8}};
    for (size_t i = 0; i < MIDGE_COUNT(members); i++) {
        const midge_field field = members[i].field;
        const midge_table member =
            midge_table_member(table, union_field, &midge_tflite_schema, field);
        if (member.start)
            return (integers){midge_table_vector(member, field), members[i].type};
    }
    return (integers){{NULL, 0}, MIDGE_INT32};
}

// The file numbers the tensor's axes first, and then the axes of its blocks. This finds the level
// of each axis. Returns false unless every axis has exactly one level.
static bool order_levels(tree *found, midge_vector order, level **of_axis) {
    for (uint32_t i = 0; i < found->level_count; i++) {
        const uint32_t axis = (uint32_t)midge_vector_int32(order, i);
        if (axis >= found->level_count || of_axis[axis])
            return false;
        of_axis[axis] = &found->levels[i];
    }
    return true;
}

// Sets extents and strides. Returns false if the file's extents do not tile the tensor.
static bool place_levels(const midge_shape *shape, midge_vector block_map, level **of_axis) {
    midge_shape rest = *shape;
    int32_t strides[MIDGE_MAX_RANK];
    midge_shape_strides(shape, 1, strides);
    for (uint32_t i = 0; i < block_map.count; i++) {
        const int32_t axis = midge_vector_int32(block_map, i);
        level *block = of_axis[(uint32_t)shape->rank + i];
        if (axis < 0 || axis >= shape->rank || block->extent < 1 ||
            rest.dims[axis] % block->extent != 0)
            return false;
        block->stride = strides[axis];
        strides[axis] *= block->extent;
        rest.dims[axis] /= block->extent;
    }
    for (int32_t axis = 0; axis < shape->rank; axis++) {
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): every axis has been given a level.
        if (of_axis[axis]->is_dense && of_axis[axis]->extent != rest.dims[axis])
            return false;
        of_axis[axis]->extent = rest.dims[axis];
        of_axis[axis]->stride = strides[axis];
    }
    return true;
}

// Reads the levels and values of found->tensor, which must have elements. Returns false if the
// levels do not fit the tensor.
static bool read_tree(const midge_subgraph *subgraph, tree *found) {
    const midge_table owner = midge_vector_table(subgraph->tensors, (uint32_t)found->tensor.index);
    const midge_extent buffer =
        midge_file_buffer(subgraph->file, (uint32_t)midge_table_integer(owner, TFL_TENSOR_BUFFER));
    found->values = midge_extent_start(subgraph->file, buffer);
    found->value_bytes = (size_t)buffer.size;

    const midge_table table = midge_table_child(owner, TFL_TENSOR_SPARSITY);
    const midge_vector order = midge_table_vector(table, TFL_SPARSITY_PARAMETERS_TRAVERSAL_ORDER);
    const midge_vector block_map = midge_table_vector(table, TFL_SPARSITY_PARAMETERS_BLOCK_MAP);
    const midge_vector levels = midge_table_vector(table, TFL_SPARSITY_PARAMETERS_DIM_METADATA);
    if (levels.count > MAX_LEVELS || order.count != levels.count ||
        levels.count != (uint32_t)found->tensor.shape.rank + block_map.count)
        return false;

    found->level_count = levels.count;
    for (uint32_t i = 0; i < levels.count; i++) {
        const midge_table entry = midge_vector_table(levels, i);
        const int64_t format = midge_table_integer(entry, TFL_DIMENSION_METADATA_FORMAT);
        if (format != TFL_DIMENSION_TYPE_DENSE && format != TFL_DIMENSION_TYPE_SPARSE_CSR)
            return false;
        found->levels[i] = (level){
            .extent = (int32_t)midge_table_integer(entry, TFL_DIMENSION_METADATA_DENSE_SIZE),
            .is_dense = format == TFL_DIMENSION_TYPE_DENSE,
            .segments = read_integers(entry, TFL_DIMENSION_METADATA_ARRAY_SEGMENTS),
            .indices = read_integers(entry, TFL_DIMENSION_METADATA_ARRAY_INDICES),
        };
    }
    level *of_axis[MAX_LEVELS] = {NULL};
    return order_levels(found, order, of_axis) &&
           place_levels(&found->tensor.shape, block_map, of_axis);
}

// Turns the number of nodes in the level above into the number in this one. Returns false if a
// segment or an index is out of range.
static bool count_nodes(const level *at, uint64_t *count) {
    if (at->is_dense) {
        *count *= (uint64_t)at->extent;
        return true;
    }
    if (at->segments.values.count <= *count)
        return false;
    int64_t end = 0;
    for (size_t i = 0; i <= *count; i++) {
        const int64_t next = integer_at(&at->segments, i);
        if (next < end || next > at->indices.values.count)
            return false;
        end = next;
    }
    for (size_t i = 0; i < (size_t)end; i++) {
        const int64_t index = integer_at(&at->indices, i);
        if (index < 0 || index >= at->extent)
            return false;
    }
    *count = (uint64_t)end;
    return integer_at(&at->segments, 0) == 0;
}

midge_status midge_sparse_check(const midge_subgraph *subgraph, int32_t tensor,
                                midge_error *error) {
    tree found = {.tensor = midge_file_tensor(subgraph, tensor)};
    if (!midge_type_in(found.tensor.type, MIDGE_SET_PLAIN))
        return midge_fail(error, MIDGE_ERROR_UNSUPPORTED,
                          "is sparse with type %s, which is not supported",
                          midge_type_name(found.tensor.type));
    if (found.tensor.bytes == 0)
        return MIDGE_OK;
    if (!read_tree(subgraph, &found))
        return midge_fail(error, MIDGE_ERROR_MODEL,
                          "is sparse, with levels that do not fit its shape %p",
                          midge_as_text(&found.tensor.shape));

    uint64_t count = 1;
    for (uint32_t i = 0; i < found.level_count; i++) {
        if (!count_nodes(&found.levels[i], &count))
            return midge_fail(error, MIDGE_ERROR_MODEL,
                              "is sparse, with a segment or an index out of range in level %u",
                              (unsigned)i);
    }
    const uint64_t stored = found.value_bytes / midge_type_size(found.tensor.type);
    if (count > stored)
        return midge_fail(error, MIDGE_ERROR_MODEL,
                          "is sparse, with places for %llu values but data for %llu",
                          (unsigned long long)count, (unsigned long long)stored);
    return MIDGE_OK;
}

// Copies the leaves under a node of the level above `depth`.
// NOLINTNEXTLINE(misc-no-recursion): once for each level.
static void expand(const tree *found, uint32_t depth, size_t node, size_t size, uint8_t *dense) {
    if (depth == found->level_count) {
        memcpy(dense, found->values + node * size, size);
        return;
    }
    const level *at = &found->levels[depth];
    const size_t extent = (size_t)at->extent;
    const size_t first = at->is_dense ? node * extent : (size_t)integer_at(&at->segments, node);
    const size_t end = at->is_dense ? first + extent : (size_t)integer_at(&at->segments, node + 1);
    for (size_t child = first; child < end; child++) {
        const size_t index = at->is_dense ? child - first : (size_t)integer_at(&at->indices, child);
        expand(found, depth + 1, child, size, dense + index * (size_t)at->stride * size);
    }
}

void midge_sparse_expand(const midge_subgraph *subgraph, int32_t tensor, void *dense) {
    tree found = {.tensor = midge_file_tensor(subgraph, tensor)};
    memset(dense, 0, found.tensor.bytes);
    if (found.tensor.bytes && read_tree(subgraph, &found))
        expand(&found, 0, 0, midge_type_size(found.tensor.type), dense);
}
