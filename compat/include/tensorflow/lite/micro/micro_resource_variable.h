// Midge keeps a model's variables in the interpreter's own arena, so this is only a way to reset
// them.

#ifndef TENSORFLOW_LITE_MICRO_MICRO_RESOURCE_VARIABLE_H_
#define TENSORFLOW_LITE_MICRO_MICRO_RESOURCE_VARIABLE_H_

#include "midge/midge.h"
#include "tensorflow/lite/c/common.h"
#include "tensorflow/lite/micro/micro_allocator.h"

namespace tflite {

class MicroResourceVariables {
  public:
    // Returns null if the allocator has no room. A model may have any number of variables.
    static MicroResourceVariables *Create(MicroAllocator *allocator, int /* num_variables */) {
        void *place = allocator
                          ? allocator->AllocatePersistentBuffer(sizeof(MicroResourceVariables))
                          : nullptr;
        return place ? new (place) MicroResourceVariables : nullptr;
    }

    // Does what Reset does to the interpreter that was last allocated with these.
    TfLiteStatus ResetAll() {
        midge_reset(owner_);
        return kTfLiteOk;
    }

  private:
    friend class MicroInterpreter;

    MicroResourceVariables() = default;

    // Some toolchains have no <new>.
    static void *operator new(size_t,
                              void *place) { // NOLINT(misc-new-delete-overloads,cert-dcl54-cpp)
        return place;
    }

    midge_interpreter *owner_ = nullptr;
};

} // namespace tflite

#endif
