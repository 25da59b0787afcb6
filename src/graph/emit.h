// How a `lower` function turns a node into steps.
//
// The functions that return an operand report no failure themselves. They note it in the node, and
// the next midge_emit returns it.

#ifndef MIDGE_GRAPH_EMIT_H
#define MIDGE_GRAPH_EMIT_H

#include "graph/node.h"

// Adds a step. `operands` has kind->operand_count entries.
midge_status midge_emit(midge_node *node, const midge_step_kind *kind, const void *params,
                        size_t params_size, const midge_operand *operands);

// The operand for an input or output of the node, aligned for its type.
midge_operand midge_operand_of(midge_node *node, const midge_tensor *tensor);

// The same, by position.
midge_operand midge_input_operand(midge_node *node, uint32_t position);
midge_operand midge_output_operand(midge_node *node, uint32_t position);

// Memory that lasts while the node's steps run.
midge_operand midge_scratch(midge_node *node, uint64_t bytes);

// Memory that the node keeps from one run to the next. It is zero at first and after a reset.
midge_operand midge_node_state(midge_node *node, uint64_t bytes);

// The operand for memory from the state.
midge_operand midge_operand_at(midge_node *node, void *address);

// The operand for bytes of the model's file, or an omitted one for NULL.
midge_operand midge_file_operand(midge_node *node, const void *address, size_t bytes);

// Tries to make `output` another name for the bytes of `input`. If not, they must be copied.
bool midge_alias(midge_node *node, const midge_tensor *output, const midge_tensor *input);

// Lets the first output take the memory of an input, if they are the same size and nothing reads
// the input later. Call it before asking for the output's operand.
void midge_overwrite_input(midge_node *node, uint32_t position);

// The same for any two tensors that are live while the node runs.
void midge_overwrite(midge_node *node, const midge_tensor *output, const midge_tensor *input);

// How far an output must start from the start of an input that it overlaps: at least `before` bytes
// before it, or at least `after` bytes after.
typedef struct midge_overlap {
    int32_t before;
    int32_t after;
} midge_overlap;

// Lets the layout overlap the node's output and an input, if nothing reads the input later.
void midge_allow_overlap(midge_node *node, midge_operand output, midge_operand input,
                         midge_overlap overlap);

// Blocks ------------------------------------------------------------------------------------------

typedef struct midge_block_start {
    midge_step *step;
    uint32_t steps_before;
} midge_block_start;

// Call the first just after emitting a step that has a block, and the second after the block.
midge_block_start midge_begin_block(const midge_node *node);
void midge_end_block(const midge_node *node, midge_block_start start);

// Derived constants -------------------------------------------------------------------------------

// How to compute a constant from the model. Equal nodes share the result, in all of a model's
// signatures and interpreters. So apart from `fill`, `variant` and `bytes`, it may depend only on
// the node's operator and options, its tensors' types and quantisation, and its constant inputs.
// Whatever follows from the shape of another tensor belongs in `variant`.
typedef struct midge_recipe {
    // Temporary memory that this allocates is freed afterwards.
    midge_status (*fill)(midge_node *node, const struct midge_recipe *recipe, void *constant);
    const void *argument;
    uint64_t variant;
    size_t bytes;
} midge_recipe;

midge_operand midge_derive(midge_node *node, const midge_recipe *recipe);

// A constant that is a copy of `bytes`. The model keeps each one, so they must not follow a resize.
midge_operand midge_constant(midge_node *node, const void *bytes, size_t size);

// The same for one that belongs to this plan alone, and so may depend on anything.
midge_operand midge_plan_constant(midge_node *node, const void *bytes, size_t size);

// The threads that a recipe's `fill` may use to make `bytes`. NULL stands for the caller alone.
midge_parallel *midge_fill_threads(const midge_node *node, size_t bytes);

typedef enum midge_derived_from {
    MIDGE_FROM_NODE,
    MIDGE_FROM_TENSOR, // The recipe's argument is a constant midge_tensor.
    MIDGE_FROM_BYTES,  // The recipe's argument has the constant's own bytes.
    MIDGE_FROM_PLAN,   // It holds for this plan alone, so no store is asked.
} midge_derived_from;

typedef struct midge_store {
    // Finds the constant, or else makes it by following the recipe. Leaves `constant` alone if the
    // node has an input that holds for this plan only.
    midge_status (*get)(struct midge_store *self, midge_node *node, midge_derived_from from,
                        const midge_recipe *recipe, void **constant);
} midge_store;

// What the plan keeps while it lowers a range of nodes --------------------------------------------

// Memory for one or more tensors, or scratch, that is live from one node to another.
typedef struct midge_buffer {
    uint32_t bytes;
    uint32_t first;
    uint32_t last;
    uint32_t offset; // For the layout, as is `next`.
    uint32_t next;
    bool is_fixed;  // The file's offline plan has set its offset, and its size is exact.
    bool may_cover; // With that: it is a custom operator's scratch, which may hold its tensors.
    uint16_t overlapped; // If not 0, the buffer so many before this one is an input with `overlap`.
    midge_overlap overlap;
} midge_buffer;

// NULL unless the operand is in a buffer of the range that is being lowered.
midge_buffer *midge_buffer_of(const midge_node *node, midge_operand operand);

// Told of the memory that a plan reads but does not write, so that the plan can be printed.
typedef struct midge_recorder {
    // `tensor` is NULL for a step, and for a constant that is not one of the model's.
    void (*note)(struct midge_recorder *self, const midge_node *node, const midge_tensor *tensor,
                 const void *address, size_t bytes);
} midge_recorder;

typedef struct midge_emitter {
    midge_list buffers;    // Of midge_buffer. Temporary.
    uint32_t first_buffer; // Those before it belong to the graph's callers.
    midge_step *first;     // Lasting.
    midge_step *last;
    uint32_t step_count;

    // Adds the steps of a prepared callee whose inputs have places, and gives its outputs theirs.
    // Those hold until the node lowers another callee.
    midge_status (*lower_callee)(midge_node *node, midge_graph *callee);
} midge_emitter;

// Adds `count` steps that are linked already.
void midge_emitter_append(midge_emitter *emitter, midge_step *first, midge_step *last,
                          uint32_t count);

#endif
