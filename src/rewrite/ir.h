// The intermediate representation (IR) that passes edit: a subgraph as a list of nodes that point
// to their tensors.
//
// To replace a node, a pass adds others before it, the last of which writes its output:
//
//     midge_ir_insert_before(ir, node);
//     midge_ir_add(ir, TFL_OP_PRELU, MIDGE_IR_INPUTS(x, slopes), node->outputs[0]);
//     midge_ir_remove(ir, node);
//
// A pass need not check for a lack of memory. The functions here then note it in the IR and return
// a spare node or tensor, and the IR is thrown away afterwards.

#ifndef MIDGE_REWRITE_IR_H
#define MIDGE_REWRITE_IR_H

#include "format/flat_writer.h"
#include "graph/source_map.h"

// Constants behind DEQUANTIZE are expanded only when they are wanted. Passes get those up to this
// size, which covers an epsilon or a list of axes.
enum { MIDGE_IR_SMALL_BYTES = 64 };

typedef struct midge_ir_tensor {
    midge_type type;
    midge_shape shape;
    bool has_shape;   // False if it is not known before the run, and `shape` is only the file's.
    bool is_constant; // It is the same in every run of this plan.
    bool is_variable; // Nodes change it in place.
    bool is_visible;  // The caller reads it after a run, so it must keep its value.
    const void *data; // A constant's, perhaps unaligned. NULL for weights that are not expanded.
    uint32_t reads;   // How many times nodes read it. MUL(x, x) counts twice.
    struct midge_ir_node *writer; // NULL for an input, and for a constant of the file.
    void *note;                   // For the pass that is running. It is NULL when each pass starts.

    int32_t index;      // The file's tensors keep their numbers, and new ones follow them.
    midge_table table;  // Where its name, quantisation and weights are copied from. May be absent.
    bool omits_weights; // Only the name and quantisation are copied, as a node computes its values.
    bool is_literal;    // A pass has made it, and `data` goes into the rewritten model.
    struct midge_ir_tensor *next;
} midge_ir_tensor;

enum { MIDGE_IR_MAX_OPTIONS = 8 };

typedef struct midge_ir_node {
    midge_opcode opcode;
    uint32_t input_count;
    uint32_t output_count;
    midge_ir_tensor **inputs; // NULL for an omitted one. Change them with midge_ir_set_input.
    midge_ir_tensor **outputs;
    struct midge_ir_node *previous;
    struct midge_ir_node *next;

    bool is_pure; // It is prepared, and its outputs follow from its inputs' values alone.
    // A plug-in or one of the caller's operators runs it, so no pass may change or remove it. It is
    // never pure.
    bool is_claimed;
    bool is_folded; // Its outputs were computed while it was prepared.
    bool is_removed;
    midge_node_source source;

    // The graph in which it was prepared, and its number there. NULL for a node that a pass added.
    midge_graph *graph;
    uint32_t index;
    midge_file_node file;                           // Where its options are copied from.
    midge_flat_value options[MIDGE_IR_MAX_OPTIONS]; // Those that passes have set.
    uint32_t option_count;
    midge_vector custom_options; // Of a fused operator.
} midge_ir_node;

typedef struct midge_ir {
    const midge_settings *settings;
    midge_memory *memory;
    midge_status status;
    midge_subgraph file;
    midge_ir_tensor *tensors; // The file's, by number. From the first, `next` leads through all.
    midge_ir_node *first;
    midge_ir_node *last;
    uint32_t node_count;
    uint32_t tensor_count;

    const char *pass;    // The name of the one that is running.
    const char **passes; // For each node of the user's file, the last pass that changed it.
    bool is_changed;
    const char *faulty_pass; // One that has changed a claimed node, or NULL.
    midge_ir_node *position; // New nodes go before it.
    midge_ir_tensor *first_tensor;
    midge_ir_tensor *last_tensor;
    midge_ir_node spare_node;
    midge_ir_tensor spare_tensor;
} midge_ir;

// Reading -----------------------------------------------------------------------------------------

// Reads a subgraph of the graph's model. If it is the graph's own, its prepared nodes bring their
// shapes and constants, and the graph must last as long as passes run. NULL if out of memory.
midge_ir *midge_ir_read(midge_graph *graph, uint32_t subgraph, midge_memory *memory);

// An input by position, or NULL if it is omitted.
static inline midge_ir_tensor *midge_ir_input(const midge_ir_node *node, uint32_t position) {
    return position < node->input_count ? node->inputs[position] : NULL;
}

// These take a field such as TFL_SOFTMAX_OPTIONS_BETA.
int32_t midge_ir_option(const midge_ir_node *node, midge_field field);
float midge_ir_float_option(const midge_ir_node *node, midge_field field);

// How many scales a tensor has: 0, 1, or one for each channel.
uint32_t midge_ir_scale_count(const midge_ir_tensor *tensor);

// Whether the same element stands for the same real number in both.
bool midge_ir_same_format(const midge_ir_tensor *a, const midge_ir_tensor *b);

// Editing -----------------------------------------------------------------------------------------

// Cleared memory that lasts as long as the IR, or NULL.
void *midge_ir_allocate(midge_ir *ir, size_t count, size_t item_size);

// A tensor for a new node to write.
midge_ir_tensor *midge_ir_new_tensor(midge_ir *ir, midge_type type, const midge_shape *shape);

// The same, with the type and quantisation of a tensor that nodes compute.
midge_ir_tensor *midge_ir_tensor_like(midge_ir *ir, const midge_ir_tensor *like,
                                      const midge_shape *shape);

// A constant with a copy of `values`. It is for small ones, such as a shape or a scalar.
midge_ir_tensor *midge_ir_literal(midge_ir *ir, midge_type type, const midge_shape *shape,
                                  const void *values);

// New nodes will go before this one, and count as it in errors and profiles.
void midge_ir_insert_before(midge_ir *ir, midge_ir_node *node);

typedef struct midge_ir_inputs {
    midge_ir_tensor *const *items;
    uint32_t count;
} midge_ir_inputs;

#define MIDGE_IR_INPUTS(...)                                                                       \
    ((midge_ir_inputs){(midge_ir_tensor *[]){__VA_ARGS__},                                         \
                       MIDGE_COUNT(((midge_ir_tensor *[]){__VA_ARGS__}))})

// Adds a builtin operator with default options, which becomes the writer of `output`.
midge_ir_node *midge_ir_add(midge_ir *ir, int32_t code, midge_ir_inputs inputs,
                            midge_ir_tensor *output);

// The same for one of Midge's fused operators. Its custom options are a copy of `options`.
midge_ir_node *midge_ir_add_fused(midge_ir *ir, const midge_op_def *def, midge_ir_inputs inputs,
                                  midge_ir_tensor *output, midge_vector options);

// Gives a node that a pass has added one more output.
void midge_ir_add_output(midge_ir *ir, midge_ir_node *node, midge_ir_tensor *output);

// Adds a RESHAPE from `input` to the shape of `output`. It costs nothing at run time, so it is also
// the way to say that one tensor is another.
void midge_ir_add_reshape(midge_ir *ir, midge_ir_tensor *input, midge_ir_tensor *output);

// Adds a copy of a node of a prepared graph that the IR's graph calls. `tensors` maps that graph's
// tensors by number. Those that it lacks are added to the IR and to it.
void midge_ir_add_callee_node(midge_ir *ir, midge_graph *callee, uint32_t index,
                              midge_ir_tensor **tensors);

// A node has room for MIDGE_IR_MAX_OPTIONS, which are all scalars of its own table of options.
void midge_ir_set_option(midge_ir *ir, midge_ir_node *node, midge_flat_value value);

// These also remove the pure nodes whose outputs nothing reads any more.
void midge_ir_set_input(midge_ir *ir, midge_ir_node *node, uint32_t position,
                        midge_ir_tensor *tensor);
void midge_ir_remove(midge_ir *ir, midge_ir_node *node);

// The old output needs another writer if anything reads it.
void midge_ir_set_output(midge_ir *ir, midge_ir_node *node, uint32_t position,
                         midge_ir_tensor *tensor);

// Makes a node run just before an earlier one. It still counts as the same node of the file.
void midge_ir_move_before(midge_ir *ir, midge_ir_node *node, midge_ir_node *position);

// For ir.c and read.c -----------------------------------------------------------------------------

// Puts a cleared tensor at the end of the list, and gives it its number.
void midge_ir_link_tensor(midge_ir *ir, midge_ir_tensor *tensor);

// Puts a node that has its tensors before ir->position, or at the end, and counts its reads.
void midge_ir_link_node(midge_ir *ir, midge_ir_node *node);

// Records that the running pass has changed, added or removed the node.
void midge_ir_mark_changed(midge_ir *ir, midge_ir_node *node);

#endif
