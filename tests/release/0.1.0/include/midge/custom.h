// Operators of your own. They run on the heap, in a buffer and in compiled models, and take the
// place of any of Midge's with the same name. docs/custom-operators.md is the guide.
//
// A function that returns a string returns NULL on success, and otherwise the reason, which is
// copied at once.

#ifndef MIDGE_CUSTOM_H
#define MIDGE_CUSTOM_H

#include "midge/operation.h"

#ifdef __cplusplus
extern "C" {
#endif

// Only Midge makes these two, and later releases add fields at their ends.
typedef struct midge_custom_preparation {
    const midge_operation *operation;
    void *user;

    // The rest are for `prepare` to fill.
    midge_shape *output_shapes; // At first, those in the file.
    void *params;         // `params_bytes` of zeros. Keep pointers out, since it may be printed.
    size_t state_bytes;   // Kept between runs. Zero at first, after a reset and at a new size.
    size_t scratch_bytes; // For one run. It shares memory with other nodes' tensors.
} midge_custom_preparation;

// All its memory is aligned to 8.
typedef struct midge_custom_call {
    const midge_tensor *inputs; // Without names. An omitted one has MIDGE_TYPE_NONE.
    const midge_tensor *outputs;
    size_t input_count;
    size_t output_count;
    const void *params;
    void *state;
    void *scratch;
    void *instance;
    void *user;
} midge_custom_call;

// Later releases add fields at the end.
struct midge_custom_operator {
    size_t size;      // sizeof(midge_custom_operator).
    const char *name; // As in the file.
    size_t params_bytes;
    void *user;

    // Checks a node and states its needs. It is called whenever a plan is made, which for a
    // compiled model is on the desktop. May be NULL.
    const char *(*prepare)(midge_custom_preparation *preparation);

    const char *(*run)(const midge_custom_call *call);

    // For what is not plain data, such as a peripheral. `init` is called before a node's first run,
    // with its custom options, and `free` when the last interpreter that shares its state is freed.
    // Either may be NULL.
    const char *(*init)(void *user, midge_string options, void **instance);
    void (*free)(void *user, void *instance);
};

// Define this list, ended by NULL, in a library for `midge --custom-operators` and in firmware with
// a compiled model. Both must have the same order.
#if defined(__GNUC__) && !defined(_WIN32)
__attribute__((visibility("default")))
#endif
extern const midge_custom_operator *const midge_custom_operators[];

#ifdef __cplusplus
}
#endif

#endif
