#include "runtime/heap/model.h"

#include "runtime/heap/budget.h"
#include "runtime/heap/external.h"
#include "runtime/heap/inspect.h"
#include "runtime/heap/store.h"
#include "runtime/heap/weights_path.h"

// Returns NULL if out of memory.
static midge_model *make_model(void) {
    midge_model *model = midge_os_allocate(sizeof *model);
    if (!model)
        return NULL;
    *model = (midge_model){.store = midge_store_create(&model->source),
                           .resolved_memory = midge_memory_on_heap(&midge_os_heap),
                           .reference_count = 1};
    if (model->store)
        return model;
    midge_os_release(model);
    return NULL;
}

static void forget_weights(midge_model *model) {
    midge_memory_release(&model->resolved_memory);
    midge_source_close_added(&model->source);
    model->resolved = model->file;
}

// The model keeps any error, to report it when a plan needs the weights.
static midge_status load_weights(midge_model *model, const char *folder, bool may_be_outside) {
    midge_error *error = model->weights_error;
    forget_weights(model);
    if (!midge_has_external_buffers(model->file))
        return MIDGE_OK;
    if (!folder)
        return midge_fail(error, MIDGE_ERROR_UNSUPPORTED,
                          "the model has weights in other files, but no folder to find them in: "
                          "open it by its path, or give the weights' folder");
    const midge_external_request request = {model->file, &model->source, folder, may_be_outside,
                                            &model->resolved_memory};
    const midge_status status = midge_resolve_external(&request, &model->resolved, error);
    if (status != MIDGE_OK)
        forget_weights(model);
    error->status = status;
    return midge_explain_heap(NULL, status, error);
}

// A model whose weights are not found still opens, since the caller may yet say where they are.
static midge_status try_own_folder(midge_model *model, const char *path) {
    model->resolved = model->file;
    if (!midge_has_external_buffers(model->file))
        return MIDGE_OK;
    model->weights_error = midge_os_allocate(sizeof *model->weights_error);
    if (!model->weights_error)
        return MIDGE_ERROR_MEMORY;
    *model->weights_error = (midge_error){MIDGE_OK};
    if (path) {
        model->folder = midge_folder_of(path);
        if (!model->folder)
            return MIDGE_ERROR_MEMORY;
    }
    const midge_status status = load_weights(model, model->folder, false);
    return status == MIDGE_ERROR_MEMORY ? status : MIDGE_OK;
}

// Hands a model over to the caller, or frees it if it could not be read.
static midge_status hand_over(midge_model *made, const char *path, midge_status status,
                              midge_model **model, midge_error *error) {
    if (status == MIDGE_OK)
        status = try_own_folder(made, path);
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
    return hand_over(made, NULL, midge_file_read(bytes, size, &made->file, error), model, error);
}

static midge_status open_model_file(const char *path, const midge_file_part *part,
                                    midge_model **model, midge_error *error) {
    if (model)
        *model = NULL;
    if (!path || !model)
        return midge_fail(error, MIDGE_ERROR_ARGUMENT, "the path or the result is NULL");
    midge_model *made = make_model();
    if (!made)
        return midge_explain_heap(NULL, MIDGE_ERROR_MEMORY, error);
    const midge_status status = midge_source_open(&made->source, path, part, &made->file, error);
    made->size = made->source.size;
    return hand_over(made, path, status, model, error);
}

midge_status midge_model_open(const char *path, midge_model **model, midge_error *error) {
    return open_model_file(path, NULL, model, error);
}

midge_status midge_model_open_part(const char *path, uint64_t offset, uint64_t size,
                                   midge_model **model, midge_error *error) {
    return open_model_file(path, &(midge_file_part){offset, size}, model, error);
}

static midge_status copy_weights_error(const midge_model *model, midge_error *error) {
    if (error)
        *error = *model->weights_error;
    return model->weights_error->status;
}

midge_status midge_model_find_weights(midge_model *model, const char *folder, bool allow_outside,
                                      midge_error *error) {
    if (!model)
        return midge_fail(error, MIDGE_ERROR_ARGUMENT, "the model is NULL");
    // Plans and packed weights refer to the files that are open now.
    if (atomic_load(&model->reference_count) > 1 || midge_store_bytes(model->store))
        return midge_fail(error, MIDGE_ERROR_ARGUMENT,
                          "a model's weights must be found before its first interpreter is made");
    const midge_status status = load_weights(model, folder ? folder : model->folder, allow_outside);
    return status == MIDGE_OK ? status : copy_weights_error(model, error);
}

midge_status midge_model_blame_weights(const midge_model *model, midge_status status,
                                       midge_error *error) {
    return status == MIDGE_ERROR_UNSUPPORTED && model->weights_error &&
                   model->weights_error->status != MIDGE_OK
               ? copy_weights_error(model, error)
               : status;
}

const char *midge_model_signature(const midge_model *model, size_t position) {
    return model ? midge_file_signature_key(model->file, position) : NULL;
}

// The check changes only atomic members of the source, so it is safe to cast away const.
midge_status midge_model_check(const midge_model *model, midge_error *error) {
    return midge_source_check((midge_source *)&model->source, error);
}

midge_status midge_model_check_for_buffer(const midge_model *model, midge_error *error) {
    MIDGE_TRY(midge_model_check(model, error));
    return midge_file_check_for_buffer(model->size, error);
}

const uint8_t *midge_model_bytes(const midge_model *model) {
    return model->file.bytes;
}

bool midge_model_holds(const midge_model *model, const void *address) {
    return midge_source_holds(&model->source, address);
}

bool midge_model_has_weights_files(const midge_model *model) {
    return model->source.next != NULL;
}

void midge_model_free(midge_model *model) {
    if (!model || atomic_fetch_sub(&model->reference_count, 1) > 1)
        return;
    midge_store_free(model->store);
    midge_memory_release(&model->resolved_memory);
    midge_source_close(&model->source);
    midge_os_release(model->weights_error);
    midge_os_release(model->folder);
    midge_os_release(model);
}
