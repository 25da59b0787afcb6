// A form of GetModel that takes the file's size, and so can check it.

#ifndef TENSORFLOW_LITE_MICRO_CHECKED_MODEL_H_
#define TENSORFLOW_LITE_MICRO_CHECKED_MODEL_H_

#include "midge/describe.h"
#include "tensorflow/lite/micro/micro_log.h"
#include "tensorflow/lite/schema/schema_generated.h"

namespace midge_micro {

// The size to assume for a file whose size is not known.
inline size_t LargestSizeAt(const void *file) {
    const uintptr_t to_last_address = UINTPTR_MAX - reinterpret_cast<uintptr_t>(file);
    return to_last_address < UINT32_MAX ? to_last_address : UINT32_MAX;
}

// Logs what is wrong with a file that is not sound.
inline bool IsSound(const void *file, size_t size, midge_error &error) {
    if (midge_check_file(file, size, &error) == MIDGE_OK)
        return true;
    MicroPrintf("%s", error.message[0] ? error.message : "the model is damaged");
    return false;
}

} // namespace midge_micro

namespace tflite {

// For a file that is truncated or damaged, it logs why, and returns a model of version 0, which no
// interpreter accepts.
inline const Model *GetModel(const void *file, size_t size) {
    static const uint8_t no_model[8] = {};
    midge_error error;
    return GetModel(midge_micro::IsSound(file, size, error) ? file : no_model);
}

} // namespace tflite

#endif
