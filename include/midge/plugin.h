// Back ends of your own, such as for an accelerator. docs/back-ends.md is the guide.
//
// A callback that returns a string returns NULL on success, or else an error message, which Midge
// copies at once. Once a plug-in has failed, Midge runs the plug-in's nodes itself wherever it can.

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
    // The non-constant tensors that the nodes read from outside the partition. They have no data.
    const midge_tensor *inputs;
    size_t input_count;
    // The tensors that the nodes write and that are read outside the partition. They have no data.
    const midge_tensor *outputs;
    size_t output_count;
} midge_plugin_partition;

// Later releases add fields at the end.
struct midge_plugin {
    size_t size; // sizeof(midge_plugin).
    const char *name;
    void *user;

    // Whether the plug-in takes a node of the subgraph that the interpreter runs. Tensors have the
    // file's shapes. Midge may ask several times about one node. The plug-in may take an operator
    // that Midge lacks.
    bool (*claims)(void *session, const midge_operation *operation);

    // Turns a partition into a program, whenever a plan is made. Tensors have their final shapes.
    // The data of constants may not outlast the call.
    const char *(*lower)(void *session, const midge_plugin_partition *partition, void **program);

    // Runs a program. The tensors are the partition's inputs and outputs, with data but no names.
    const char *(*run)(void *program, const midge_tensor *inputs, const midge_tensor *outputs);

    // The rest may be NULL.
    void (*free)(void *program);

    // `open` makes a session for each interpreter, which outlasts that interpreter's programs. If
    // `open` is NULL, the session is `user`.
    const char *(*open)(void *user, void **session);
    void (*close)(void *session);

    // Called for a claimed operator that Midge lacks, when the shapes of its inputs differ from the
    // file's. `output_shapes` start as the file's. Sets each one, or returns false if it cannot.
    bool (*infer_shapes)(void *session, const midge_operation *operation,
                         midge_shape *output_shapes);

    // If false, the plug-in sees only the file's own nodes, and rewrite passes leave the nodes that
    // it claims alone. If true, passes may rewrite those nodes too, and the plug-in is offered the
    // new ones, such as "midge.LAYER_NORM". A new node has the number of one of the nodes that it
    // replaces.
    bool takes_fused_operators;
};

#ifdef __cplusplus
}
#endif

#endif
