#include "host/stable_settings.h"

#include "base/error.h"
#include "format/flatbuffer.h"
#include "os/os.h"

enum {
    CPU_SETTINGS = MIDGE_FIELD(0, 6, MIDGE_TYPE_NONE, 0),
    NUM_THREADS = MIDGE_FIELD(1, 0, MIDGE_INT32, -1),
};

midge_status tflite_read_stable_settings(const char *path, tflite_stable_settings *settings,
                                         midge_error *error) {
    // The offset of the root, a vtable with no fields, and the root itself.
    static _Alignas(4) const uint8_t empty[] = {8, 0, 0, 0, 4, 0, 4, 0, 4, 0, 0, 0};
    *settings = (tflite_stable_settings){midge_flatbuffer_root(empty).start, NULL};
    if (!path)
        return MIDGE_OK;
    midge_mapping file;
    MIDGE_TRY(midge_os_map(path, &file, error));
    settings->bytes = midge_os_allocate(file.size + 1);
    const bool is_read = settings->bytes && midge_os_read(file, 0, settings->bytes, file.size);
    midge_os_unmap(file);
    if (!settings->bytes)
        return midge_fail(error, MIDGE_ERROR_MEMORY, "out of memory");

    // Each vendor adds tables of its own to the schema, so check against one that has no fields.
    const midge_schema no_fields = {.table_starts = (const uint16_t[]){0, 0}};
    if (!is_read ||
        midge_flatbuffer_verify(settings->bytes, file.size, &no_fields, 0, NULL) != MIDGE_OK)
        return midge_fail(error, MIDGE_ERROR_ARGUMENT,
                          "%.*s is not a FlatBuffer: convert settings in JSON with flatc --binary",
                          MIDGE_PATH_IN_MESSAGE, path);
    settings->root = midge_flatbuffer_root(settings->bytes).start;
    return MIDGE_OK;
}

int32_t tflite_stable_threads(const void *root) {
    return (int32_t)midge_table_integer(midge_table_child((midge_table){root}, CPU_SETTINGS),
                                        NUM_THREADS);
}
