#include "runtime/model.h"

#include "runtime/budget.h"
#include "runtime/store.h"

midge_status midge_model_from_bytes(const void *bytes, size_t size, midge_model **model,
                                    midge_error *error) {
    if (model)
        *model = NULL;
    if ((!bytes && size) || !model)
        return midge_fail(error, MIDGE_ERROR_ARGUMENT, "the bytes or the result is NULL");
    midge_file file;
    MIDGE_TRY(midge_file_read(bytes, size, &file, error));

    midge_store *store = midge_store_create();
    midge_model *result = store ? midge_os_allocate(sizeof *result) : NULL;
    if (!result) {
        midge_store_free(store);
        midge_explain_heap(NULL, MIDGE_ERROR_MEMORY, error);
        return MIDGE_ERROR_MEMORY;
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
    midge_os_release(model);
}
