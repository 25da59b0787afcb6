#include "runtime/heap/model.h"

#include "runtime/heap/budget.h"
#include "runtime/heap/inspect.h"
#include "runtime/heap/store.h"

// NULL without memory.
static midge_model *make_model(void) {
    midge_model *model = midge_os_allocate(sizeof *model);
    if (!model)
        return NULL;
    *model = (midge_model){.store = midge_store_create(&model->source), .holders = 1};
    if (model->store)
        return model;
    midge_os_release(model);
    return NULL;
}

// Hands a model over to the caller, or frees it if it could not be read.
static midge_status hand_over(midge_model *made, midge_status status, midge_model **model,
                              midge_error *error) {
    if (status == MIDGE_OK)
        *model = made;
    else
        midge_model_free(made);
    return midge_explain_heap(NULL, status, error);
}

midge_status midge_model_from_bytes(const void *bytes, size_t size, midge_model **model,
                                    midge_error *error) {
    if (model)
        *model = NULL;
    if ((!bytes && size) || !model)
        return midge_fail(error, MIDGE_ERROR_ARGUMENT, "the bytes or the result is NULL");
    midge_model *made = make_model();
    if (!made)
        return midge_explain_heap(NULL, MIDGE_ERROR_MEMORY, error);
    made->source.bytes = bytes;
    made->size = made->source.size = size;
    return hand_over(made, midge_file_read(bytes, size, &made->file, error), model, error);
}

midge_status midge_model_open(const char *path, midge_model **model, midge_error *error) {
    if (model)
        *model = NULL;
    if (!path || !model)
        return midge_fail(error, MIDGE_ERROR_ARGUMENT, "the path or the result is NULL");
    midge_model *made = make_model();
    if (!made)
        return midge_explain_heap(NULL, MIDGE_ERROR_MEMORY, error);
    const midge_status status = midge_source_open(&made->source, path, &made->file, error);
    made->size = made->source.size;
    return hand_over(made, status, model, error);
}

const char *midge_model_signature(const midge_model *model, size_t position) {
    return model ? midge_file_signature_key(model->file, position) : NULL;
}

// The source keeps what it has learnt in atomics, so even a constant model may be checked.
midge_status midge_model_check(const midge_model *model, midge_error *error) {
    return midge_source_check((midge_source *)&model->source, error);
}

void midge_model_free(midge_model *model) {
    if (!model || atomic_fetch_sub(&model->holders, 1) > 1)
        return;
    midge_store_free(model->store);
    midge_source_close(&model->source);
    midge_os_release(model);
}
