// A subgraph being prepared and lowered. It reads whatever it can from the file, and records only
// what the file cannot say. Tensors and nodes keep the file's numbers.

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
    const char *(*name_of)(midge_opcode opcode); // Set with those. Other firmware needs no names.
    // Finds the plug-in that claims a node, before it is prepared. NULL if there are no plug-ins.
    bool (*find_claimant)(const struct midge_graph *graph, uint32_t node, uint8_t *backend);
    // Set with that. Warns of those that are idle, and says whether one has failed since last time.
    bool (*review_plugins)(const struct midge_settings *settings);
    // Set by the registration midge_op_requantize. See graph/requantize.h.
    midge_status (*lower_requantizing)(midge_node *node, const midge_operator *registration);
#if MIDGE_HOSTED
    void (*warn)(void *user, const char *message); // May be NULL.
    void *warn_user;
#endif
    uint32_t threads;
    uint32_t cpu_features; // Those that kernels may use.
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
#endif
} midge_settings;

typedef enum midge_origin {
    MIDGE_ORIGIN_UNSET,    // Nothing has written it yet.
    MIDGE_ORIGIN_RUNTIME,  // An input, or the result of a step.
    MIDGE_ORIGIN_STATE,    // A variable tensor, which keeps its value from run to run.
    MIDGE_ORIGIN_CONSTANT, // Steps can use it where it is.
    MIDGE_ORIGIN_LOOSE,    // A constant that is unaligned or in temporary memory: steps get a copy.
    MIDGE_ORIGIN_DEFERRED, // A constant not computed yet. The offset of its place is its node.
} midge_origin;

// Stands for the node of a deferred constant that is sparse in the file.
#define MIDGE_NO_PRODUCER UINT32_MAX

// The last reader of a tensor that the caller can see after a run.
#define MIDGE_FOREVER UINT32_MAX

// While a range of nodes is lowered, region MIDGE_PENDING + b stands for its buffer number b.
#define MIDGE_PENDING ((uint32_t)1 << 31)

typedef struct midge_tensor_record {
    MIDGE_WIDE(const int32_t *, shape); // The rank and then the extents. NULL if as in the file.
    midge_operand place;
    uint32_t last_reader;
    uint8_t origin;
    bool is_transient; // A constant that holds for this plan only, such as an input's shape.
    uint8_t deferrals; // How many deferred nodes in a registration lead to it.
    bool is_input;     // Of the outermost graph.
} midge_tensor_record;

typedef struct midge_node_record {
    MIDGE_WIDE(void *, options);
    uint16_t registration; // In the operator table: the first that matches the node.
    uint8_t backend;       // In the settings.
    uint8_t lowering;      // Which way of lowering it the back end chose, if that has several.
    bool folded;
    bool is_claimed;  // By the plug-in that is its back end.
    bool requantizes; // See graph/requantize.h. Of Midge's back ends, only the reference does that.
    uint8_t in_float32; // See graph/in_float32.h. That too is left to the reference.
} midge_node_record;

typedef struct midge_graph {
    midge_subgraph file;
    const midge_settings *settings;
    midge_memory *memory;
    midge_error *error;
    const struct midge_source_map *source_map; // NULL unless the model is a rewritten one.
    const struct midge_graph *caller; // NULL unless a node of another graph calls this one.
    uint32_t outer_node;              // If one does, the node of the outermost graph behind that.

    // Graphs that are planned into one list of steps have one root, and share its next four
    // members.
    struct midge_graph *root;
    midge_list regions;                  // Of midge_region. Lasting.
    const struct midge_kernels *kernels; // Lasting. The first back end to need them sets them.
    uint32_t callee_size;                // In tensors and nodes, counted once for each call.
    uint32_t callee_buffers; // Likewise, in those of their layouts that were large and tight.

    midge_tensor_record *tensors; // Temporary, as are the nodes.
    midge_node_record *nodes;
    const uint8_t *offline_plan; // NULL unless it follows one. See graph/offline.h.
    uint32_t prepared;           // The number of nodes prepared so far.
    bool awaits_data;            // Preparing the next node takes values that only a run will give.
    bool awaits_resize;          // Of a root on the heap: a free axis still has the extent 1.
    bool is_live;                // A run is under way, and has run every node prepared so far.
} midge_graph;

// Takes a graph whose members up to `root` are set. With no root, it becomes its own. Refuses a
// model with missing operators. The inputs have the file's shapes until midge_graph_set_shape.
midge_status midge_graph_start(midge_graph *graph);

// Starts the graph of a signature, whose other members up to `source_map` are set. `input_shapes`
// may be NULL.
midge_status midge_start_entry(midge_graph *graph, const midge_entry *entry,
                               const midge_shape *input_shapes);

// Prepares nodes, and folds constant ones, until all are done or one awaits data. That is an error
// only in a caller's buffer.
midge_status midge_graph_prepare(midge_graph *graph);

static inline midge_region *midge_graph_regions(const midge_graph *graph) {
    return graph->root->regions.items;
}

// A tensor as the record has it. It has data if it is a computed constant, or has been planned.
midge_tensor midge_describe(const midge_subgraph *file, int32_t index,
                            const midge_tensor_record *record, const midge_region *regions);

midge_tensor midge_graph_tensor(const midge_graph *graph, int32_t index);

// Checks a shape and records it.
midge_status midge_graph_set_shape(midge_graph *graph, int32_t index, const midge_shape *shape);

// The operand for memory that came from graph->memory or the store. Returns false if out of memory.
bool midge_graph_place(midge_graph *graph, void *address, midge_operand *place);

// The same for bytes of the model: of the file, or of what a rewrite has added to it.
bool midge_graph_place_in_model(midge_graph *graph, const void *address, size_t bytes,
                                midge_operand *place);

// Makes a variable tensor's place its cell of the state.
midge_status midge_graph_bind_variable(midge_graph *graph, int32_t index);

// Tells options.warn what has happened, and then why: the message of the graph's error. Firmware
// gives no such warnings.
#if MIDGE_HOSTED
void midge_warn(const midge_graph *graph, const char *subject, const char *event);
#else
#define midge_warn(graph, subject, event) ((void)0)
#endif

// Puts "tensor 3 (name) " in front of an error's message.
void midge_blame_tensor(midge_error *error, const midge_tensor *tensor);

// The same with "node 3 (GATHER): ".
void midge_blame_node(midge_error *error, const midge_subgraph *file, uint32_t index);

// Returns the `status` of midge_run_steps. If a step has failed, the error first gains the names of
// its node and operator. `outermost` is NULL if a calling node will add its own name.
midge_status midge_blame_step(midge_file file, const midge_subgraph *outermost, midge_status status,
                              midge_error *error);

// Like midge_fail, with a message that reads on from the tensor's name.
#define midge_tensor_fail(error, tensor, status, ...)                                              \
    ((void)midge_fail(error, status, __VA_ARGS__), midge_blame_tensor(error, tensor), status)

#endif
