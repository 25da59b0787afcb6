#include "format/relocate.h"

#include <string.h>

#include "base/error.h"
#include "base/type.h"
#include "format/tflite_parts.h"

void midge_append_buffer_address(midge_flat_writer *out, midge_flat_list *buffers,
                                 const uint8_t *bytes, uint64_t size) {
    const midge_flat_value values[] = {
        {TFL_BUFFER_OFFSET, (int64_t)(uintptr_t)bytes},
        {TFL_BUFFER_SIZE, (int64_t)size},
    };
    midge_flat_append(out, buffers, midge_flat_table(out, values, size ? MIDGE_COUNT(values) : 0));
}

midge_flat_list midge_write_buffer_addresses(midge_flat_writer *out, midge_file file) {
    const uint32_t count = MIDGE_MAX(midge_file_vector(file, TFL_MODEL_BUFFERS).count, 1);
    midge_flat_list buffers = {0};
    for (uint32_t i = 0; i < count; i++) {
        const midge_extent extent = midge_file_buffer(file, i);
        midge_append_buffer_address(out, &buffers, midge_extent_start(file, extent), extent.size);
    }
    return buffers;
}

// Called once a model is at its final address. Turns its buffers' addresses into offsets, and
// checks the model.
static midge_status read_relocated(uint8_t *bytes, size_t size, midge_file *file,
                                   midge_error *error) {
    const midge_vector buffers = midge_file_vector((midge_file){.bytes = bytes}, TFL_MODEL_BUFFERS);
    for (uint32_t i = 0; i < buffers.count; i++) {
        const uint8_t *field = midge_table_field(midge_vector_table(buffers, i), TFL_BUFFER_OFFSET);
        if (!field)
            continue;
        const uintptr_t address = (uintptr_t)midge_load_integer(MIDGE_UINT64, field, 0);
        midge_store_integer(MIDGE_UINT64, bytes + (field - bytes), 0,
                            (int64_t)(address - (uintptr_t)bytes));
    }
    // The buffers were checked against the size of the model that they are in.
    return midge_file_check(bytes, size, UINT64_MAX, file, error);
}

// Writes the model into `room` bytes of temporary memory, and keeps a copy in *kept. If the model
// does not fit, *kept stays NULL.
static midge_status write_in_room(const midge_relocation *relocation, size_t room, uint8_t **kept,
                                  size_t *size) {
    midge_memory *memory = relocation->memory;
    const size_t mark = memory->used[MIDGE_TEMPORARY];
    uint8_t *buffer = midge_allocate(memory, MIDGE_TEMPORARY, room, 1);
    if (!buffer)
        return MIDGE_ERROR_MEMORY;
    midge_flat_writer out = {buffer + room, (uint32_t)room};
    midge_flat_ref root = 0;
    const midge_status status = relocation->write(relocation->argument, &out, &root);
    const uint8_t *start = status == MIDGE_OK ? midge_flat_finish(&out, root, "TFL3") : NULL;
    *size = out.used;
    *kept = start ? midge_allocate(memory, MIDGE_LASTING, *size, 1) : NULL;
    if (*kept)
        memcpy(*kept, start, *size);
    midge_memory_rewind(memory, MIDGE_TEMPORARY, mark);
    return start && !*kept ? MIDGE_ERROR_MEMORY : status;
}

midge_status midge_write_relocated(const midge_relocation *relocation, midge_file *file,
                                   midge_error *error) {
    // Parts of a file can be shared, and a copy repeats them, so a small file could become vast.
    enum { MOST_GROWTH = 16, ALWAYS_ALLOWED_BYTES = 1 << 22, ROOM_GROWTH = 4 };
    const uint64_t most =
        MIDGE_MIN((uint64_t)relocation->old_bytes * MOST_GROWTH + ALWAYS_ALLOWED_BYTES, INT32_MAX);
    for (uint64_t room = relocation->first_room;; room *= ROOM_GROWTH) {
        uint8_t *bytes;
        size_t size;
        MIDGE_TRY(write_in_room(
            relocation, (size_t)MIDGE_MIN(room, most) / MIDGE_FLAT_ALIGNMENT * MIDGE_FLAT_ALIGNMENT,
            &bytes, &size));
        if (bytes)
            return read_relocated(bytes, size, file, error);
        if (room >= most)
            return midge_fail(error, MIDGE_ERROR_UNSUPPORTED,
                              "a copy of the model's graph is past the limit of %llu bytes",
                              (unsigned long long)most);
    }
}

bool midge_has_newer_options(midge_table node) {
    const midge_schema *schema = &midge_tflite_schema;
    return midge_table_newer_field(node, TFL_OPERATOR_BUILTIN_OPTIONS, schema) >= 0 ||
           midge_table_newer_field(node, TFL_OPERATOR_BUILTIN_OPTIONS2, schema) >= 0;
}
