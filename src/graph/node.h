// A node, as operators and back ends see it.

#ifndef MIDGE_GRAPH_NODE_H
#define MIDGE_GRAPH_NODE_H

#include "graph/source_map.h"

struct midge_node {
    midge_graph *graph;
    uint32_t index;
    midge_file_node file;
    const midge_op_def *def;
    void *options;
    midge_error *error;
    struct midge_emitter *emitter; // Set while the node is lowered.
    midge_status emit_status;      // See emit.h.
    midge_operand callee_memory;   // One scratch buffer, used in turn by the subgraphs it calls.
};

// Returns node `index`, which must be prepared already or being prepared.
midge_node midge_graph_node(midge_graph *graph, uint32_t index);

// The node's number in the user's file, before any rewrite. Errors, profiles and state use it.
static inline uint32_t midge_node_number(const midge_node *node) {
    return midge_source_of(node->graph, node->index).node;
}

// What `prepare` returns if only a run can give it the values that it needs. It never gets past
// midge_graph_prepare, which either stops at that node or returns MIDGE_ERROR_UNSUPPORTED.
#define MIDGE_NEEDS_DATA ((midge_status)(MIDGE_ERROR_CANCELLED + 1))

// Returns `status`. For any failure but running out of memory, this also puts the node's name in
// front of the error's message.
midge_status midge_node_blame(const midge_node *node, midge_status status);

#define midge_invalid(node, ...) midge_fail((node)->error, MIDGE_ERROR_MODEL, __VA_ARGS__)
#define midge_unsupported(node, ...) midge_fail((node)->error, MIDGE_ERROR_UNSUPPORTED, __VA_ARGS__)
#define midge_invalid_tensor(node, tensor, ...)                                                    \
    midge_tensor_fail((node)->error, tensor, MIDGE_ERROR_MODEL, __VA_ARGS__)
#define midge_unsupported_tensor(node, tensor, ...)                                                \
    midge_tensor_fail((node)->error, tensor, MIDGE_ERROR_UNSUPPORTED, __VA_ARGS__)

// Tensors -----------------------------------------------------------------------------------------

// An omitted input has the type MIDGE_TYPE_NONE.
midge_tensor midge_node_input(const midge_node *node, uint32_t position);
midge_tensor midge_node_output(const midge_node *node, uint32_t position);

// Tensor `index` of the graph as the node sees it, or an omitted one if `index` is negative.
void midge_node_read_tensor(const midge_node *node, int32_t index, midge_tensor *tensor);

// Single members of those tensors. A whole tensor takes 60 bytes of the caller's stack.
int32_t midge_node_input_index(const midge_node *node, uint32_t position);
int32_t midge_node_output_index(const midge_node *node, uint32_t position);
midge_type midge_node_input_type(const midge_node *node, uint32_t position);
midge_type midge_node_output_type(const midge_node *node, uint32_t position);
size_t midge_node_input_bytes(const midge_node *node, uint32_t position);
size_t midge_node_output_bytes(const midge_node *node, uint32_t position);
float midge_node_input_scale(const midge_node *node, uint32_t position);
float midge_node_output_scale(const midge_node *node, uint32_t position);
int32_t midge_node_input_zero_point(const midge_node *node, uint32_t position);
midge_shape midge_node_input_shape(const midge_node *node, uint32_t position);
midge_shape midge_node_output_shape(const midge_node *node, uint32_t position);

// Gives an output its shape, and checks that the file declares it with `type`.
midge_status midge_node_set_output(midge_node *node, uint32_t position, midge_type type,
                                   const midge_shape *shape);

// Like midge_node_set_output, for an output that `prepare` itself computes and writes to *data.
// Call it for every output, after the last midge_node_read. The node then has no steps.
// `string_bytes` is the size of an output of strings, and is unused for other types.
midge_status midge_node_give_output(midge_node *node, uint32_t position, midge_type type,
                                    const midge_shape *shape, uint64_t string_bytes, void **data);

// Says that `prepare` has done all the work of a node, which may have no outputs.
static inline void midge_node_finish(midge_node *node) {
    node->graph->nodes[node->index].folded = true;
}

// Whether an input has the same value in every run of this plan. True for an omitted input.
bool midge_node_is_constant(const midge_node *node, const midge_tensor *input);

// Like midge_node_is_constant, but by position.
bool midge_node_input_is_constant(const midge_node *node, uint32_t position);

// Makes sure that input->data holds the input's values, perhaps unaligned or in temporary memory.
// If only a run can give the values, this returns MIDGE_NEEDS_DATA. On the heap, the node is then
// prepared again during each run.
midge_status midge_node_read(midge_node *node, midge_tensor *input);

// Succeeds only during a run that has run all earlier nodes, so that `prepare` may read and change
// state. Otherwise it returns MIDGE_NEEDS_DATA. In the error's message, `reason` follows the node's
// name.
midge_status midge_node_await_run(midge_node *node, const char *reason);

// Whether an input is a variable tensor, the only kind of input that a step may write to.
static inline bool midge_node_is_variable(const midge_node *node, const midge_tensor *input) {
    return input->index >= 0 && node->graph->tensors[input->index].origin == MIDGE_ORIGIN_STATE;
}

// An intermediate tensor, which carries only quantisation. A missing one has MIDGE_TYPE_NONE.
midge_tensor midge_node_intermediate(const midge_node *node, uint32_t position);
int32_t midge_node_intermediate_index(const midge_node *node, uint32_t position);

static inline midge_quantization midge_node_quantization(const midge_node *node,
                                                         const midge_tensor *tensor) {
    return midge_file_quantization(&node->graph->file, tensor->index);
}

// Options: each takes a field such as TFL_CONV2D_OPTIONS_STRIDE_W. --------------------------------

static inline int32_t midge_option(const midge_node *node, midge_field field) {
    return (int32_t)midge_table_integer(midge_file_options(&node->file, field), field);
}

static inline float midge_float_option(const midge_node *node, midge_field field) {
    return midge_table_float(midge_file_options(&node->file, field), field);
}

static inline midge_vector midge_vector_option(const midge_node *node, midge_field field) {
    return midge_table_vector(midge_file_options(&node->file, field), field);
}

static inline midge_vector midge_custom_options(const midge_node *node) {
    return midge_file_custom_options(node->graph->file.file, &node->file);
}

// Registrations -----------------------------------------------------------------------------------

// The first registration of `backend` that matches and claims the node, or NULL.
const midge_operator *midge_node_registration(midge_node *node, const midge_backend *backend);

// Calls the registration's `lower`, unless the node has nothing to compute.
midge_status midge_node_lower(midge_node *node, const midge_operator *registration);

#endif
