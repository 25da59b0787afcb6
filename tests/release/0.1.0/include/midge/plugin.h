// Back ends of your own, such as for an accelerator. docs/back-ends.md is the guide.
//
// A function that returns a string returns NULL on success, and otherwise the reason, which is
// copied at once. A plug-in that fails is given nothing more, and Midge runs its nodes instead.

#ifndef MIDGE_PLUGIN_H
#define MIDGE_PLUGIN_H

#include "midge/operation.h"

#ifdef __cplusplus
extern "C" {
#endif

// Neighbouring nodes that a plug-in has claimed, in the order in which they run.
typedef struct midge_plugin_partition {
    const midge_operation *const *operations;
    size_t operation_count;
    const midge_tensor *inputs; // What they read from outside, but for constants. Without data.
    size_t input_count;
    const midge_tensor *outputs; // What they write that is read outside. Without data.
    size_t output_count;
} midge_plugin_partition;

// Later releases add fields at the end.
struct midge_plugin {
    size_t size; // sizeof(midge_plugin).
    const char *name;
    void *user;

    // Whether it takes a node of the subgraph that the interpreter runs. Tensors have the file's
    // shapes. It may be asked several times, and may take an operator that Midge lacks.
    bool (*claims)(void *session, const midge_operation *operation);

    // Turns a partition into a program, whenever a plan is made. Tensors have their final shapes.
    // The data of constants may not outlast the call.
    const char *(*lower)(void *session, const midge_plugin_partition *partition, void **program);

    // The tensors are the partition's, now with data and without names.
    const char *(*run)(void *program, const midge_tensor *inputs, const midge_tensor *outputs);

    // The rest may be NULL.
    void (*free)(void *program);

    // Each interpreter has a session, which outlasts its programs. Without `open`, that is `user`.
    const char *(*open)(void *user, void **session);
    void (*close)(void *session);
};

#ifdef __cplusplus
}
#endif

#endif
