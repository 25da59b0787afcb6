// Midge keeps a model's variables in the interpreter's own arena, so this class only resets them.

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

    // Resets every interpreter that was allocated with this object, as MicroInterpreter::Reset
    // does.
    TfLiteStatus ResetAll() {
        for (const User *user = users_; user; user = user->next)
            midge_reset(user->net);
        return kTfLiteOk;
    }

  private:
    friend class MicroInterpreter;

    // An interpreter's entry in the list of those that use these variables.
    struct User {
        midge_interpreter *net;
        User *next;
    };

    MicroResourceVariables() = default;

    void Add(User *user, midge_interpreter *net) {
        Remove(user); // It may be there from an interpreter that was never destroyed.
        *user = {net, users_};
        users_ = user;
    }

    void Remove(const User *user) {
        User **link = &users_;
        while (*link && *link != user)
            link = &(*link)->next;
        if (*link)
            *link = user->next;
    }

    // Some toolchains have no <new>.
    static void *operator new(size_t,
                              void *place) { // NOLINT(misc-new-delete-overloads,cert-dcl54-cpp)
        return place;
    }

    User *users_ = nullptr;
};

} // namespace tflite

#endif
