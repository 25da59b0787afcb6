// Fits a model into a RAM limit by lowering max_tensor_bytes step by step. Tensors above that size
// are rolled: only a few of their rows are in memory at a time.

#include "codegen/codegen.h"
#include "codegen/image.h"
#include "runtime/heap/model.h"

static midge_status measure(midge_firmware *firmware, midge_error *error) {
    if (firmware->mode == MIDGE_MODE_INTERPRETER) {
        firmware->constant_bytes = firmware->model->size;
        return midge_model_buffer_size(firmware->model, &firmware->options, &firmware->ram_bytes,
                                       error);
    }
    midge_image image;
    const midge_status status =
        midge_image_make(firmware->model, &firmware->options, MIDGE_MODE_COMPILED, &image, error);
    firmware->ram_bytes =
        image.region_bytes[MIDGE_REGION_ACTIVATIONS] + image.region_bytes[MIDGE_REGION_STATE];
    firmware->constant_bytes = image.region_bytes[MIDGE_REGION_CONSTANTS];
    midge_image_free(&image);
    return status;
}

// Returns the size of the largest 4-D activation that is under `limit` bytes, or 0.
static size_t next_size_down(const midge_interpreter *sizes, size_t limit) {
    size_t largest = 0;
    midge_tensor tensor;
    for (int32_t index = 0; (tensor = midge_tensor_at(sizes, index)).index >= 0; index++) {
        if (!tensor.data && tensor.shape.rank == 4 && tensor.bytes < limit)
            largest = MIDGE_MAX(largest, tensor.bytes);
    }
    return largest;
}

// Keeps the best result so far. Rolling more tensors can need more RAM, because the input and the
// output of a longer chain must both stay alive.
static midge_status roll_to_fit(const midge_interpreter *sizes, size_t max_ram,
                                midge_firmware *best, midge_error *error) {
    for (size_t size = next_size_down(sizes, SIZE_MAX); size > 1 && best->ram_bytes > max_ram;
         size = next_size_down(sizes, size)) {
        midge_firmware trial = *best;
        trial.options.max_tensor_bytes = size - 1;
        MIDGE_TRY(measure(&trial, error));
        if (trial.ram_bytes < best->ram_bytes)
            *best = trial;
    }
    return MIDGE_OK;
}

midge_status midge_fit_firmware(midge_model *model, const midge_options *given, midge_mode mode,
                                size_t max_ram, midge_firmware *firmware, midge_error *error) {
    *firmware = (midge_firmware){model, mode, MIDGE_OPTIONS_INIT};
    firmware->options.backends = "mcu";
    firmware->options.overwrite_inputs = true;
    firmware->options.signature = given->signature;
    firmware->options.custom_operators =
        given->custom_operators ? given->custom_operators : midge_default_custom_list(model);
    firmware->options.max_memory = given->max_memory;
    MIDGE_TRY(measure(firmware, error));
    if (firmware->ram_bytes <= max_ram)
        return MIDGE_OK;

    // Made on the heap, because such an interpreter keeps every tensor's shape.
    midge_interpreter *sizes;
    MIDGE_TRY(midge_interpreter_create(model, &firmware->options, &sizes, error));
    const midge_status status = roll_to_fit(sizes, max_ram, firmware, error);
    midge_interpreter_free(sizes);
    return status;
}
