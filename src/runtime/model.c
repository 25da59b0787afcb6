#include "runtime/model.h"

#include "runtime/interpreter.h"
#include "runtime/store.h"

midge_status midge_explain_heap(midge_status status, midge_error *error) {
    return status == MIDGE_ERROR_MEMORY ? midge_fail(error, status, "out of memory") : status;
}

midge_status midge_model_from_bytes(const void *bytes, size_t size, midge_model **model,
                                    midge_error *error) {
    if (model)
        *model = NULL;
    if ((!bytes && size) || !model)
        return midge_fail(error, MIDGE_ERROR_ARGUMENT, "the bytes or the result is NULL");
    midge_file file;
    MIDGE_TRY(midge_file_read(bytes, size, &file, error));

    midge_store *store = midge_store_create();
    midge_model *result = store ? midge_os_heap.allocate(sizeof *result) : NULL;
    if (!result) {
        midge_store_free(store);
        return midge_explain_heap(MIDGE_ERROR_MEMORY, error);
    }
    *result = (midge_model){.file = file, .size = size, .store = store, .holders = 1};
    *model = result;
    return MIDGE_OK;
}

midge_status midge_model_open(const char *path, midge_model **model, midge_error *error) {
    if (model)
        *model = NULL;
    if (!path || !model)
        return midge_fail(error, MIDGE_ERROR_ARGUMENT, "the path or the result is NULL");
    midge_mapping mapping;
    MIDGE_TRY(midge_os_map(path, &mapping, error));
    const midge_status status = midge_model_from_bytes(mapping.bytes, mapping.size, model, error);
    if (status != MIDGE_OK) {
        midge_os_unmap(mapping);
        midge_error_prepend(error, "%.*s: ", MIDGE_PATH_IN_MESSAGE, path);
        return status;
    }
    (*model)->mapping = mapping;
    midge_store_set_source((*model)->store, mapping);
    return MIDGE_OK;
}

const char *midge_model_signature(const midge_model *model, size_t position) {
    return model ? midge_file_signature_key(model->file, position) : NULL;
}

void midge_model_free(midge_model *model) {
    if (!model || atomic_fetch_sub(&model->holders, 1) > 1)
        return;
    midge_store_free(model->store);
    midge_os_unmap(model->mapping);
    midge_os_heap.release(model);
}

midge_status midge_grow_buffer(const midge_memory *tried, bool is_exact, size_t *capacity,
                               midge_error *error) {
    if (tried->peak >= UINT32_MAX)
        return midge_fail(error, MIDGE_ERROR_UNSUPPORTED,
                          "the model is past the limit of 4 GiB for a buffer");
    *capacity = is_exact ? tried->peak : MIDGE_MIN(tried->peak, UINT32_MAX / 2) * 2 + 1;
    return MIDGE_OK;
}

// The way to be exact is to do what the device will do, in ever larger buffers.
midge_status midge_model_buffer_size(const midge_model *model, const midge_options *options,
                                     size_t *size, midge_error *error) {
    if (!model || !size)
        return midge_fail(error, MIDGE_ERROR_ARGUMENT, "the model or the result is NULL");
    for (size_t capacity = 4096;;) {
        void *buffer = midge_os_heap.allocate(capacity);
        if (!buffer)
            return midge_explain_heap(MIDGE_ERROR_MEMORY, error);
        midge_memory memory = midge_memory_in_buffer(buffer, capacity);
        midge_interpreter *interpreter;
        bool is_exact;
        const midge_status status = midge_build_in_buffer(model->file, options, NULL, &memory,
                                                          &is_exact, &interpreter, error);
        midge_clean_up(&memory.cleanups, 0);
        midge_os_heap.release(buffer);

        if (status != MIDGE_OK && status != MIDGE_ERROR_MEMORY)
            return status;
        MIDGE_TRY(midge_grow_buffer(&memory, is_exact, &capacity, error));
        if (is_exact) {
            *size = capacity;
            return MIDGE_OK;
        }
    }
}
