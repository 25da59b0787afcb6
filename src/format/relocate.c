#include "format/relocate.h"

#include "base/type.h"
#include "format/tflite_parts.h"

midge_flat_list midge_write_buffer_addresses(midge_flat_writer *out, midge_file file) {
    const uint32_t count = MIDGE_MAX(midge_file_vector(file, TFL_MODEL_BUFFERS).count, 1);
    midge_flat_list buffers = {0};
    for (uint32_t i = 0; i < count; i++) {
        const midge_extent extent = midge_file_buffer(file, i);
        const midge_flat_value values[] = {
            {TFL_BUFFER_OFFSET, (int64_t)(uintptr_t)midge_extent_start(file, extent)},
            {TFL_BUFFER_SIZE, (int64_t)extent.size},
        };
        midge_flat_append(out, &buffers,
                          midge_flat_table(out, values, extent.size ? MIDGE_COUNT(values) : 0));
    }
    return buffers;
}

midge_status midge_read_relocated(uint8_t *bytes, size_t size, midge_file *file,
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
