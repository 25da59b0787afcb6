// A graph is a subgraph of the model while it is prepared and lowered. It reads whatever it can
// from the file, and records only the rest, such as inferred shapes. Tensors and nodes keep the
// file's numbers.

#ifndef MIDGE_GRAPH_GRAPH_H
#define MIDGE_GRAPH_GRAPH_H

#include "base/error.h"
#include "base/memory.h"
#include "format/tflite.h"
#include "graph/operator.h"
#include "graph/state.h"
#include "steps/step.h"

enum { MIDGE_MAX_BACKENDS = 8, MIDGE_MAX_PLUGINS = 4 };

struct midge_graph;

// The caller's options, checked and with defaults filled in.
typedef struct midge_settings {
    const midge_operator *const *operators;
    uint32_t operator_count;
    const midge_backend *backends[MIDGE_MAX_BACKENDS]; // In order of preference.
    uint32_t backend_count;
    const midge_custom_operator *const *custom_operators; // May be NULL.
    // An opcode's name. Set only with custom_operators, so that other firmware links no names.
    const char *(*name_of)(midge_opcode opcode);
    // Finds the plug-in that claims a node, before it is prepared. NULL if there are no plug-ins.
    bool (*find_claimant)(const struct midge_graph *graph, uint32_t node, uint8_t *backend);
    // Warns about plug-ins that have claimed nothing, and returns whether one has failed since the
    // last call. Set along with find_claimant.
    bool (*review_plugins)(const struct midge_settings *settings);
    // Set by the registration midge_op_requantize. See graph/requantize.h.
    midge_status (*lower_requantizing)(midge_node *node, const midge_operator *registration);
#if MIDGE_HOSTED
    void (*warn)(void *user, const char *message); // May be NULL.
    void *warn_user;
#endif
    uint32_t threads;
    uint32_t cpu_features; // The processor features that kernels may use.
    bool overwrite_inputs;
    bool keep_all_tensors;
    bool small_weights;
    bool skip_rewrites;
    size_t max_tensor_bytes;
    size_t random_seed;              // For the random operators that have no seeds of their own.
    struct midge_recorder *recorder; // May be NULL.
    struct midge_store *store; // Where derived constants go. NULL keeps them in lasting memory.
    midge_state *state;
    struct midge_evaluator *evaluator; // NULL in a caller's buffer.
#if MIDGE_HOSTED
    struct midge_bindings *bindings; // NULL if nothing is bound. See graph/bindings.h.
    size_t variable_extent;
    midge_vector kept_tensors; // The int32 numbers that midge_keep_tensors was given.
    uint32_t kept_subgraph;    // The subgraph that those tensors are in.
#endif
} midge_settings;

// The tensors of a subgraph that the caller reads after a run, besides its outputs.
static inline midge_vector midge_kept_tensors(const midge_settings *settings, uint32_t subgraph) {
#if MIDGE_HOSTED
    if (subgraph == settings->kept_subgraph)
        return settings->kept_tensors;
#endif
    (void)settings, (void)subgraph;
    return (midge_vector){NULL, 0};
}

typedef enum midge_origin {
    MIDGE_ORIGIN_UNSET,    // Nothing has written it yet.
    MIDGE_ORIGIN_RUNTIME,  // An input, or the result of a step.
    MIDGE_ORIGIN_STATE,    // A variable tensor, which keeps its value from run to run.
    MIDGE_ORIGIN_CONSTANT, // Steps can use it where it is.
    // A constant that is unaligned or in temporary memory, so steps get a copy of it.
    MIDGE_ORIGIN_NEEDS_COPY,
    // A constant that is not computed yet. place.offset is the node that computes it.
    MIDGE_ORIGIN_DEFERRED,
} midge_origin;

// The place.offset of a deferred constant that no node computes, because it is a sparse tensor in
// the file.
#define MIDGE_NO_PRODUCER UINT32_MAX

// The last_reader of a tensor that must stay valid after a run, because the caller can see it.
#define MIDGE_FOREVER UINT32_MAX

// While a range of nodes is lowered, its buffers have no offsets yet. Until the layout gives them
// offsets, an operand in buffer number b has the region MIDGE_PENDING + b.
#define MIDGE_PENDING ((uint32_t)1 << 31)

typedef struct midge_tensor_record {
    MIDGE_WIDE(const int32_t *, shape); // The rank and then the extents. NULL if as in the file.
    midge_operand place;
    uint32_t last_reader;
    uint8_t origin;
    bool is_per_plan;  // Constant for this plan only, such as the shape of an input.
    uint8_t deferrals; // The length of the longest chain of deferred nodes that leads to it.
    bool is_input;     // It is an input of the outermost graph.
} midge_tensor_record;

typedef struct midge_node_record {
    MIDGE_WIDE(void *, options);
    uint16_t registration; // The index of the first match in the operator table.
    uint8_t backend;       // An index into settings->backends.
    uint8_t lowering;      // The back end's own note of how it will lower the node.
    bool folded;
    bool is_claimed; // A plug-in has claimed the node, and `backend` is that plug-in.
    // See graph/requantize.h. Of Midge's back ends, only "reference" takes such a node.
    bool requantizes;
    uint8_t in_float32; // See graph/in_float32.h. Only "reference" takes such a node.
} midge_node_record;

typedef struct midge_graph {
    midge_subgraph file;
    const midge_settings *settings;
    midge_memory *memory;
    midge_error *error;
    const struct midge_source_map *source_map; // NULL unless the model is a rewritten one.
    const struct midge_graph *caller; // NULL unless a node of another graph calls this one.
    uint32_t outer_node; // With a caller: the node of the outermost graph that led here.

    // A graph and its callees are planned into one list of steps, and have one root. The four
    // members after `root` are used only in the root, on behalf of them all.
    struct midge_graph *root;
    midge_list regions; // A list of midge_region, in lasting memory.
    // In lasting memory. Set by the first back end that needs the kernels.
    const struct midge_kernels *kernels;
    uint32_t callee_size; // The tensors and nodes of all callees, counted once for each call.
    // The buffers of all the large callees that got a tight layout. See may_lay_out_tightly in
    // plan/plan.c.
    uint32_t callee_buffers;

    midge_tensor_record *tensors; // Both arrays of records are in temporary memory.
    midge_node_record *nodes;
    const uint8_t *offline_plan; // NULL unless the graph follows one. See graph/offline.h.
    uint32_t prepared;           // The number of nodes prepared so far.
    bool awaits_data;            // Preparing the next node needs values that only a run will give.
    // An input still has a dynamic axis of extent 1. Only in a root on the heap.
    bool awaits_resize;
    bool is_live; // A run is under way, and has run every node prepared so far.
} midge_graph;

// Starts a graph. The caller sets the members up to `root`, and a graph with no root becomes its
// own root. Fails if the model needs missing operators. The inputs have the file's shapes until
// midge_graph_set_shape changes them.
midge_status midge_graph_start(midge_graph *graph);

// Starts the graph of a signature. The caller sets the members from `settings` to `source_map`.
// `input_shapes` may be NULL.
midge_status midge_start_entry(midge_graph *graph, const midge_entry *entry,
                               const midge_shape *input_shapes);

// Prepares nodes and folds the constant ones, until all are done or one needs data from a run.
// Needing data is an error only in a caller's buffer.
midge_status midge_graph_prepare(midge_graph *graph);

static inline midge_region *midge_graph_regions(const midge_graph *graph) {
    return graph->root->regions.items;
}

// Describes a tensor, using the shape and place in its record. The result has data if the tensor is
// a constant that has been computed, or has been planned.
midge_tensor midge_describe(const midge_subgraph *file, int32_t index,
                            const midge_tensor_record *record, const midge_region *regions);

midge_tensor midge_graph_tensor(const midge_graph *graph, int32_t index);

// The same, without the stack for a second copy.
void midge_graph_read_tensor(const midge_graph *graph, int32_t index, midge_tensor *tensor);

// Checks a shape and records it.
midge_status midge_graph_set_shape(midge_graph *graph, int32_t index, const midge_shape *shape);

// The operand for memory that came from graph->memory or the store. Returns false if out of memory.
bool midge_graph_place(midge_graph *graph, void *address, midge_operand *place);

// Makes the operand for bytes of the file, or bytes that a rewrite has added to the model. Returns
// false if out of memory.
bool midge_graph_place_in_model(midge_graph *graph, const void *address, size_t bytes,
                                midge_operand *place);

// Places a variable tensor in its cell of the interpreter's state.
midge_status midge_graph_bind_variable(midge_graph *graph, int32_t index);

// Passes "subject event: reason" to options.warn, where the reason is the message of the graph's
// error. Firmware gives no such warnings.
#if MIDGE_HOSTED
void midge_warn(const midge_graph *graph, const char *subject, const char *event);
#else
#define midge_warn(graph, subject, event) ((void)0)
#endif

// Puts "tensor 3 (name) " in front of an error's message.
void midge_blame_tensor(midge_error *error, const midge_tensor *tensor);

// Puts "node 3 (GATHER): " in front of an error's message.
void midge_blame_node(midge_error *error, const midge_subgraph *file, uint32_t index);

// Takes the status of midge_run_steps and returns it. If a step has failed, this puts its node and
// operator in front of the error's message. `outermost` is NULL if a calling node will add its own
// name.
midge_status midge_blame_step(midge_file file, const midge_subgraph *outermost, midge_status status,
                              midge_error *error);

// Like midge_fail, but the message follows the tensor's name: "tensor 3 (name) is ...".
#define midge_tensor_fail(error, tensor, status, ...)                                              \
    ((void)midge_fail(error, status, __VA_ARGS__), midge_blame_tensor(error, tensor), status)

#endif
