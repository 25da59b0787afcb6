// Operators of your own. They run on the heap, in a buffer and in compiled models. One that has the
// name of an operator of Midge's replaces that operator. docs/custom-operators.md is the guide.
//
// A callback that returns a string returns NULL on success, or else an error message, which Midge
// copies at once.

#ifndef MIDGE_CUSTOM_H
#define MIDGE_CUSTOM_H

#include "midge/operation.h"

#ifdef __cplusplus
extern "C" {
#endif

// The argument of `prepare`. Only Midge makes this struct and midge_custom_call, and later releases
// add fields at their ends.
typedef struct midge_custom_preparation {
    const midge_operation *operation;
    void *user;

    // The rest are for `prepare` to fill.
    midge_shape *output_shapes; // They start as the shapes in the file.
    // `params_bytes` of zeroed memory that `run` will get. Store no pointers in it, because `midge
    // compile` prints it as C.
    void *params;
    // The size of the memory to keep between runs. That memory is zeroed at first, on a reset and
    // when its size changes.
    size_t state_bytes;
    // The size of the working memory for one run. Other nodes' tensors reuse that memory.
    size_t scratch_bytes;
} midge_custom_preparation;

// The argument of `run`. All the memory that it points to is aligned to 8 bytes.
typedef struct midge_custom_call {
    const midge_tensor *inputs; // They have no names. An omitted input has MIDGE_TYPE_NONE.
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
    // compiled model is on the desktop. May be NULL if the outputs always have the file's shapes.
    const char *(*prepare)(midge_custom_preparation *preparation);

    const char *(*run)(const midge_custom_call *call);

    // For resources that are not plain data, such as a peripheral. `init` is called before a node's
    // first run, with the node's custom options. `free` is called when the last interpreter that
    // shares the node's state is freed. Either may be NULL.
    const char *(*init)(void *user, midge_string options, void **instance);
    void (*free)(void *user, void *instance);

    // Set this for an NPU that reads memory itself. Tensors in the arena are then aligned to 16
    // bytes, and a compiled model follows the file's offline plan and keeps its constants'
    // alignment.
    bool is_npu;
};

// Define this list, ended by NULL, in a library for `midge --custom-operators` and in firmware with
// a compiled model. The library and the firmware must list the operators in the same order.
#if defined(__GNUC__) && !defined(_WIN32)
__attribute__((visibility("default")))
#endif
extern const midge_custom_operator *const midge_custom_operators[];

#ifdef __cplusplus
}
#endif

#endif
