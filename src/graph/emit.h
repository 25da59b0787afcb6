// How a `lower` function turns a node into steps.
//
// A function that returns an operand cannot return a failure. It stores the failure in
// node->emit_status, and the next midge_emit returns that.

#ifndef MIDGE_GRAPH_EMIT_H
#define MIDGE_GRAPH_EMIT_H

#include "graph/node.h"

// Adds a step. `operands` has kind->operand_count entries.
midge_status midge_emit(midge_node *node, const midge_step_kind *kind, const void *params,
                        size_t params_size, const midge_operand *operands);

// The operand for an input or output of the node, aligned for its type.
midge_operand midge_operand_of(midge_node *node, const midge_tensor *tensor);

// Like midge_operand_of, but by position.
midge_operand midge_input_operand(midge_node *node, uint32_t position);
midge_operand midge_output_operand(midge_node *node, uint32_t position);

// Memory that lasts while the node's steps run.
midge_operand midge_scratch(midge_node *node, uint64_t bytes);

// Memory that the node keeps from one run to the next. It is zero at first and after a reset.
midge_operand midge_node_state(midge_node *node, uint64_t bytes);

// The operand for memory that is already allocated, such as a cell of the state.
midge_operand midge_operand_at(midge_node *node, void *address);

// The operand for bytes of the model's file, or an omitted one for NULL.
midge_operand midge_file_operand(midge_node *node, const void *address, size_t bytes);

// Tries to make `output` share the bytes of `input`. If it returns false, the node must copy them.
bool midge_alias(midge_node *node, const midge_tensor *output, const midge_tensor *input);

// Lets the first output take the memory of an input, if they are the same size and nothing reads
// the input later. Call it before asking for the output's operand.
void midge_overwrite_input(midge_node *node, uint32_t position);

// Like midge_overwrite_input, for any two tensors that are live while the node runs.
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

// A control-flow step owns the block of steps that follows it. Call midge_begin_block just after
// emitting such a step, and midge_end_block after emitting its block.
midge_block_start midge_begin_block(const midge_node *node);
void midge_end_block(const midge_node *node, midge_block_start start);

// Derived constants -------------------------------------------------------------------------------

// How to compute a constant from the model, such as packed weights. Equal nodes share the result,
// across all of a model's signatures and interpreters. So apart from `fill`, `variant` and `bytes`,
// the result may depend only on the node's operator and options, its tensors' types and
// quantisation, and its constant inputs. Anything that depends on the shape of a non-constant
// tensor must go into `variant`.
typedef struct midge_recipe {
    // Temporary memory that this allocates is freed afterwards.
    midge_status (*fill)(midge_node *node, const struct midge_recipe *recipe, void *constant);
    const void *argument;
    uint64_t variant;
    size_t bytes;
} midge_recipe;

midge_operand midge_derive(midge_node *node, const midge_recipe *recipe);

// A constant that is a copy of `bytes`. The model keeps every such constant, so do not use this for
// bytes that change when the inputs are resized.
midge_operand midge_constant(midge_node *node, const void *bytes, size_t size);

// Like midge_constant, but the copy belongs to this plan alone, so it may depend on anything.
midge_operand midge_plan_constant(midge_node *node, const void *bytes, size_t size);

// The threads that a recipe's `fill` may use for a constant of this size. NULL means only the
// calling thread. For a large constant, the file's pages are evicted between batches of tasks, so
// that the weights are never all in memory twice.
midge_parallel *midge_fill_threads(const midge_node *node, size_t bytes);

typedef enum midge_derived_from {
    MIDGE_FROM_NODE,
    MIDGE_FROM_TENSOR, // The recipe's argument is a constant midge_tensor.
    MIDGE_FROM_BYTES,  // The recipe's argument has the constant's own bytes.
    MIDGE_FROM_PLAN,   // The constant belongs to this plan alone, and bypasses the store.
} midge_derived_from;

typedef struct midge_store {
    // Finds the constant, or else makes it by following the recipe. Leaves `constant` alone if the
    // node has an input that holds for this plan only.
    midge_status (*get)(struct midge_store *self, midge_node *node, midge_derived_from from,
                        const midge_recipe *recipe, void **constant);
    // Gives back the memory of the pages of the model's files that have been read.
    void (*evict)(struct midge_store *self);
} midge_store;

// What the plan keeps while it lowers a range of nodes --------------------------------------------

// Memory for one or more tensors, or for scratch. It is live from node `first` to node `last`.
typedef struct midge_buffer {
    uint32_t bytes;
    uint32_t first;
    uint32_t last;
    uint32_t offset; // Set by the layout, which also uses `next` for its lists.
    uint32_t next;
    bool is_fixed; // The file's offline plan has set its offset, and its size is exact.
    // With is_fixed: the buffer is a custom operator's scratch, and may overlap that operator's
    // tensors.
    bool may_cover;
    // If not 0, this buffer may overlap an input, within the limits of `overlap`. The input's
    // buffer is this many entries earlier in the list.
    uint16_t overlapped;
    midge_overlap overlap;
} midge_buffer;

// NULL unless the operand is in a buffer of the range that is being lowered.
midge_buffer *midge_buffer_of(const midge_node *node, midge_operand operand);

// A recorder is told about all the memory that a plan reads but does not write, so that `midge
// compile` can print the plan.
typedef struct midge_recorder {
    // `tensor` is NULL for a step, and for a constant that is not one of the model's.
    void (*note)(struct midge_recorder *self, const midge_node *node, const midge_tensor *tensor,
                 const void *address, size_t bytes);
} midge_recorder;

typedef struct midge_emitter {
    midge_list buffers;    // A list of midge_buffer, in temporary memory.
    uint32_t first_buffer; // Earlier buffers belong to the graph's callers.
    midge_step *first;     // The steps are in lasting memory.
    midge_step *last;
    uint32_t step_count;

    // Emits the steps of a prepared callee, whose inputs must have places, and gives its outputs
    // places. The outputs' places are valid until the node lowers another callee.
    midge_status (*lower_callee)(midge_node *node, midge_graph *callee);
} midge_emitter;

// Adds `count` steps that are linked already.
void midge_emitter_append(midge_emitter *emitter, midge_step *first, midge_step *last,
                          uint32_t count);

#endif
