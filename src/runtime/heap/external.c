#include "runtime/heap/external.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/sort.h"
#include "format/flat_copy.h"
#include "format/relocate.h"
#include "runtime/heap/weights_path.h"

enum { MAX_WEIGHTS_FILES = 256 }; // Each stays open, and is checked twice in every invoke.

typedef struct {
    uint32_t id;
    uint32_t position; // An index into the model's external buffers.
} buffer_id;

typedef struct {
    const midge_external_request *request;
    midge_error *error;
    midge_vector externals;
    midge_vector groups;
    buffer_id *ids;       // Sorted.
    midge_source **files; // For each group. NULL until a tensor needs it.
    uint32_t file_count;
    midge_flat_writer *flat;
    midge_flat_list buffers;
} resolver;

// Finding a tensor's bytes ------------------------------------------------------------------------

static int compare_ids(const void *a, const void *b) {
    return MIDGE_COMPARE(((const buffer_id *)a)->id, ((const buffer_id *)b)->id);
}

static midge_status index_buffers(resolver *self) {
    midge_memory *memory = self->request->memory;
    const uint32_t count = self->externals.count;
    self->ids = midge_allocate(memory, MIDGE_TEMPORARY, count, sizeof *self->ids);
    self->files = (midge_source **)midge_allocate(memory, MIDGE_TEMPORARY, self->groups.count,
                                                  sizeof(midge_source *));
    if (!self->ids || !self->files)
        return MIDGE_ERROR_MEMORY;
    for (uint32_t i = 0; i < self->groups.count; i++)
        self->files[i] = NULL;
    for (uint32_t i = 0; i < count; i++) {
        const midge_table table = midge_vector_table(self->externals, i);
        self->ids[i] = (buffer_id){(uint32_t)midge_table_integer(table, TFL_EXTERNAL_BUFFER_ID), i};
    }
    qsort(self->ids, count, sizeof *self->ids, compare_ids);
    for (uint32_t i = 1; i < count; i++) {
        // The id 0 stands for no buffer, so nothing looks it up.
        if (self->ids[i].id && self->ids[i].id == self->ids[i - 1].id)
            return midge_fail(self->error, MIDGE_ERROR_MODEL, "two external buffers have the id %u",
                              (unsigned)self->ids[i].id);
    }
    return MIDGE_OK;
}

static midge_status open_group(resolver *self, uint32_t group) {
    const midge_external_request *request = self->request;
    if (self->file_count++ == MAX_WEIGHTS_FILES)
        return midge_fail(self->error, MIDGE_ERROR_UNSUPPORTED,
                          "the model is past the limit of %d weights files", MAX_WEIGHTS_FILES);
    const char *name =
        midge_table_string(midge_vector_table(self->groups, group), TFL_EXTERNAL_BUFFER_GROUP_NAME);
    char *path;
    midge_status status =
        midge_weights_path(request->folder, name, request->may_be_outside, &path, self->error);
    if (status == MIDGE_OK)
        status = midge_source_add(request->source, path, &self->files[group], self->error);
    midge_os_release(path);
    return status;
}

// A buffer's "packing" is ignored, as LiteRT ignores it on the CPU.
static midge_status find_bytes(resolver *self, uint32_t id, const uint8_t **bytes, uint64_t *size) {
    const buffer_id *found =
        bsearch(&(buffer_id){id}, self->ids, self->externals.count, sizeof *self->ids, compare_ids);
    if (!found)
        return midge_fail(self->error, MIDGE_ERROR_MODEL, "there is no external buffer %u",
                          (unsigned)id);
    const midge_table table = midge_vector_table(self->externals, found->position);
    const uint32_t group = (uint32_t)midge_table_integer(table, TFL_EXTERNAL_BUFFER_GROUP);
    if (group >= self->groups.count)
        return midge_fail(self->error, MIDGE_ERROR_MODEL,
                          "external buffer %u is in group %u, but there are %u", (unsigned)id,
                          (unsigned)group, (unsigned)self->groups.count);
    if (!self->files[group])
        MIDGE_TRY(open_group(self, group));
    const midge_source *file = self->files[group];
    const uint64_t offset = (uint64_t)midge_table_integer(table, TFL_EXTERNAL_BUFFER_OFFSET);
    *size = (uint64_t)midge_table_integer(table, TFL_EXTERNAL_BUFFER_LENGTH);
    if (offset > file->size || *size > file->size - offset)
        return midge_fail(self->error, MIDGE_ERROR_MODEL,
                          "it has %llu bytes at offset %llu, but there are only %zu in %s",
                          (unsigned long long)*size, (unsigned long long)offset, file->size,
                          file->path);
    *bytes = (const uint8_t *)file->bytes + offset;
    return MIDGE_OK;
}

// Writing the copy --------------------------------------------------------------------------------

static midge_flat_ref copy_with(resolver *self, uint32_t kind, midge_table table,
                                const midge_flat_value *changes, size_t count) {
    return midge_flat_copy_table(
        self->flat, &(midge_flat_copy){&midge_tflite_schema, kind, table, changes, count});
}

static midge_status add_resolved_tensor(resolver *self, midge_table table,
                                        midge_flat_list *tensors) {
    const uint32_t id = (uint32_t)midge_table_integer(table, TFL_TENSOR_EXTERNAL_BUFFER);
    const midge_flat_value changes[] = {{TFL_TENSOR_BUFFER, self->buffers.count},
                                        {TFL_TENSOR_EXTERNAL_BUFFER, 0}};
    if (id) {
        const uint8_t *bytes = NULL;
        uint64_t size = 0;
        MIDGE_TRY(find_bytes(self, id, &bytes, &size));
        midge_append_buffer_address(self->flat, &self->buffers, bytes, size);
    }
    midge_flat_append(
        self->flat, tensors,
        copy_with(self, TFL_TABLE_TENSOR, table, changes, id ? MIDGE_COUNT(changes) : 0));
    return MIDGE_OK;
}

// Custom options that lie beyond the FlatBuffer move into the copy.
static midge_status add_operator(resolver *self, const midge_file_node *node,
                                 midge_flat_list *operators) {
    if (midge_has_newer_options(node->table))
        return midge_fail(self->error, MIDGE_ERROR_UNSUPPORTED,
                          "its options have a field that is newer than Midge");
    const midge_vector custom = midge_file_custom_options(self->request->file, node);
    const midge_flat_value changes[] = {
        {TFL_OPERATOR_CUSTOM_OPTIONS,
         custom.count ? midge_flat_vector(self->flat, custom.items, custom.count, 1) : 0},
        {TFL_OPERATOR_LARGE_CUSTOM_OPTIONS_OFFSET, 0},
    };
    midge_flat_append(
        self->flat, operators,
        copy_with(self, TFL_TABLE_OPERATOR, node->table, changes, MIDGE_COUNT(changes)));
    return MIDGE_OK;
}

static midge_status blame_part(const resolver *self, const char *part, uint32_t index,
                               midge_status status) {
    if (status != MIDGE_OK && status != MIDGE_ERROR_MEMORY)
        midge_error_prepend(self->error, "%s %u: ", part, (unsigned)index);
    return status;
}

static midge_status add_subgraph(resolver *self, uint32_t index, midge_flat_list *subgraphs) {
    const midge_subgraph old = midge_file_subgraph(self->request->file, index);
    midge_flat_list tensors = {0}, operators = {0};
    for (uint32_t i = 0; i < old.tensors.count && !self->flat->is_full; i++)
        MIDGE_TRY(
            blame_part(self, "tensor", i,
                       add_resolved_tensor(self, midge_vector_table(old.tensors, i), &tensors)));
    for (uint32_t i = 0; i < old.nodes.count && !self->flat->is_full; i++) {
        const midge_file_node node = midge_file_node_at(&old, i);
        MIDGE_TRY(blame_part(self, "node", i, add_operator(self, &node, &operators)));
    }
    const midge_flat_value changes[] = {
        {TFL_SUB_GRAPH_TENSORS, midge_flat_end_list(self->flat, tensors)},
        {TFL_SUB_GRAPH_OPERATORS, midge_flat_end_list(self->flat, operators)},
    };
    const midge_table table =
        midge_vector_table(midge_file_vector(old.file, TFL_MODEL_SUBGRAPHS), index);
    midge_flat_append(self->flat, subgraphs,
                      copy_with(self, TFL_TABLE_SUB_GRAPH, table, changes, MIDGE_COUNT(changes)));
    return MIDGE_OK;
}

static midge_status write_copy(void *argument, midge_flat_writer *out, midge_flat_ref *root) {
    resolver *self = argument;
    const midge_file old = self->request->file;
    self->flat = out;
    self->buffers = midge_write_buffer_addresses(out, old);
    midge_flat_list subgraphs = {0};
    for (uint32_t i = 0; i < midge_file_vector(old, TFL_MODEL_SUBGRAPHS).count; i++)
        MIDGE_TRY(blame_part(self, "subgraph", i, add_subgraph(self, i, &subgraphs)));
    const midge_flat_value changes[] = {
        {TFL_MODEL_SUBGRAPHS, midge_flat_end_list(out, subgraphs)},
        {TFL_MODEL_BUFFERS, midge_flat_end_list(out, self->buffers)},
        {TFL_MODEL_EXTERNAL_BUFFERS, 0},
        {TFL_MODEL_EXTERNAL_BUFFER_GROUPS, 0},
    };
    *root = copy_with(self, TFL_TABLE_MODEL, midge_flatbuffer_root(old.bytes), changes,
                      MIDGE_COUNT(changes));
    return MIDGE_OK;
}

midge_status midge_resolve_external(const midge_external_request *request, midge_file *copy,
                                    midge_error *error) {
    enum { FIRST_ROOM = 1 << 16 };
    resolver self = {
        .request = request,
        .error = error,
        .externals = midge_file_vector(request->file, TFL_MODEL_EXTERNAL_BUFFERS),
        .groups = midge_file_vector(request->file, TFL_MODEL_EXTERNAL_BUFFER_GROUPS),
    };
    midge_status status = index_buffers(&self);
    if (status == MIDGE_OK)
        status = midge_write_relocated(&(midge_relocation){write_copy, &self, FIRST_ROOM,
                                                           request->source->size, request->memory},
                                       copy, error);
    midge_memory_rewind(request->memory, MIDGE_TEMPORARY, 0);
    return status;
}
