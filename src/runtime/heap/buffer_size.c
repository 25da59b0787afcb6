#include "runtime/heap/buffer_size.h"

#include "runtime/core/interpreter.h"
#include "runtime/core/settings.h"
#include "runtime/heap/budget.h"
#include "runtime/heap/inspect.h"
#include "runtime/heap/model.h"

enum { FIRST_CAPACITY = 4096 };

static midge_status check_size(size_t bytes, midge_error *error) {
    if (bytes <= UINT32_MAX - MIDGE_BUFFER_ALIGNMENT)
        return MIDGE_OK;
    return midge_fail(error, MIDGE_ERROR_UNSUPPORTED,
                      "the model is past the limit of 4 GiB for a buffer");
}

midge_status midge_try_buffers(midge_memory *owner, midge_trial *trial, void *argument,
                               midge_error *error) {
    const size_t mark = owner->used[MIDGE_TEMPORARY];
    for (size_t capacity = FIRST_CAPACITY;;) {
        void *bytes = midge_allocate(owner, MIDGE_TEMPORARY, capacity, 1);
        if (!bytes)
            return MIDGE_ERROR_MEMORY;
        midge_memory buffer = midge_memory_in_buffer(bytes, capacity);
        const midge_status status = trial(argument, &buffer, error);
        if (status != MIDGE_ERROR_MEMORY || buffer.peak <= buffer.capacity)
            return status;
        MIDGE_TRY(check_size(buffer.peak, error));
        capacity = MIDGE_MIN(buffer.peak, UINT32_MAX / 2) * 2 + 1;
        midge_memory_rewind(owner, MIDGE_TEMPORARY, mark);
    }
}

typedef struct {
    midge_file file;
    const midge_options *options;
    size_t bytes;
} measurement;

// The activations need not fit for their size to be known.
static midge_status measure(void *argument, midge_memory *buffer, midge_error *error) {
    measurement *self = argument;
    midge_interpreter *interpreter;
    bool is_exact;
    const midge_status status = midge_build_in_buffer(self->file, self->options, NULL, buffer,
                                                      &is_exact, &interpreter, error);
    midge_clean_up(&buffer->cleanups, 0);
    self->bytes = buffer->peak;
    return is_exact ? check_size(self->bytes, error) : status;
}

midge_status midge_model_buffer_size(const midge_model *model, const midge_options *options,
                                     size_t *size, midge_error *error) {
    if (!model || !size)
        return midge_fail(error, MIDGE_ERROR_ARGUMENT, "the model or the result is NULL");
    midge_options checked;
    MIDGE_TRY(midge_copy_options(options, &checked, error));
    MIDGE_TRY(midge_model_check_for_buffer(model, error));
    midge_budget budget = midge_budget_of(checked.max_memory);
    midge_memory owner = midge_memory_on_heap(&budget.heap);
    measurement found = {model->file, &checked};
    const midge_status status = midge_try_buffers(&owner, measure, &found, error);
    midge_memory_release(&owner);
    if (status == MIDGE_OK)
        *size = found.bytes;
    return midge_explain_heap(&budget, status, error);
}
