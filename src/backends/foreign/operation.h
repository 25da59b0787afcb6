// What custom operators and plug-ins share: the public view of a node, and its outputs' shapes.

#ifndef MIDGE_BACKENDS_FOREIGN_OPERATION_H
#define MIDGE_BACKENDS_FOREIGN_OPERATION_H

#include "midge/operation.h"
#include "plan/backend.h"

typedef struct midge_node_view {
    midge_operation base;
    const midge_graph *graph;
    midge_file_node file;
    // NULL until the node is being prepared. Until then, the view shows tensors as the file
    // declares them.
    midge_node *node;
} midge_node_view;

// Makes a view that reads the node's options as a FlexBuffer. If no pass has changed the node, the
// view shows it from the user's file, so its options last as long as the model.
midge_node_view midge_view_node(const midge_graph *graph, uint32_t index, midge_node *node);

static inline const midge_node_view *midge_node_view_of(const midge_operation *operation) {
    return (const midge_node_view *)operation;
}

// Computes the node's deferred constant inputs now, since the view could not report a failure
// later.
midge_status midge_expand_constants(midge_node *node);

// The shapes that the file declares for the node's outputs, in temporary memory. Returns NULL if
// memory runs out.
midge_shape *midge_declared_output_shapes(const midge_node *node);

// Whether an input of the node has another shape than the file declares.
bool midge_has_reshaped_input(const midge_node *node);

// Whether the file says that the shape of an output may change.
bool midge_has_free_output(const midge_node *node);

// Gives each output its shape. Refuses an output whose size does not follow from its shape, such as
// a string tensor.
midge_status midge_set_foreign_outputs(midge_node *node, const midge_shape *shapes);

#endif
