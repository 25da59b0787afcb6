// The operator interface. A definition (midge_op_def) says what an operator means. A registration
// (midge_operator) in the operator table says which back end can run it, for which types.

#ifndef MIDGE_GRAPH_OPERATOR_H
#define MIDGE_GRAPH_OPERATOR_H

#include "base/type.h"
#include "midge/midge.h"

typedef struct midge_node midge_node;
typedef struct midge_backend midge_backend;
struct midge_memory;
struct midge_settings;

enum { MIDGE_ANY_COUNT = UINT8_MAX };

// The codes of three definitions that are not builtin operators. CALLERS serves any node for which
// the caller supplies a custom operator. FOREIGN serves a node that a plug-in has claimed and Midge
// cannot prepare. REQUANTIZE matches no node: it only enables graph/requantize.h.
enum { MIDGE_CODE_CALLERS = -1, MIDGE_CODE_FOREIGN = -2, MIDGE_CODE_REQUANTIZE = -3 };

// Values for `copied_inputs`. MIDGE_COPIES marks one of the first seven inputs, and
// MIDGE_COPIES_ALL marks every input, however many there are.
#define MIDGE_COPIES(position) (1u << (position))
enum { MIDGE_COPIES_ALL = UINT8_MAX };

typedef struct midge_arity {
    uint8_t min_inputs; // This many leading inputs cannot be omitted.
    uint8_t max_inputs; // Or MIDGE_ANY_COUNT, in which case no input can be omitted.
    uint8_t outputs;    // Or MIDGE_ANY_COUNT.
} midge_arity;

typedef struct midge_op_def {
    int32_t code; // TFL_OP_*.
    midge_arity arity;
    uint8_t data_input;    // The input that a registration's `types` apply to: 0, 1 or 2.
    uint8_t weights_input; // The input that `weight_types` apply to. 0 means input 1.
    bool expands_weights;  // Its one output, if constant, is computed only when it is needed.
    // With expands_weights: in a caller's buffer, a large output is computed on each run rather
    // than kept as a constant.
    bool saves_memory;
    bool has_effects; // It keeps state or calls subgraphs: it is never folded or left out.
    // Its work may far exceed its size, so it is never folded: only a run can be cancelled.
    bool is_costly;
    // The inputs whose elements become the output's unchanged. graph/requantize.h converts them if
    // their scale or zero point is not the output's.
    uint8_t copied_inputs;
    uint16_t options_size;   // The size of node->options, which `prepare` fills for all back ends.
    const char *custom_name; // For TFL_OP_CUSTOM.

    // Reports every error that the node can have, and sets the shape of each output. By now the
    // arity has been checked, and some registration matches the node's types.
    midge_status (*prepare)(midge_node *node);
} midge_op_def;

struct midge_operator {
    // NULL if the registration only brings in a whole back end, as midge_op_cpu does.
    const midge_op_def *def;
    midge_type_set types;         // The types accepted for the data input. Empty accepts any.
    midge_type_set weight_types;  // The types accepted for the weights. Empty accepts any.
    const midge_backend *backend; // NULL for the reference.

    // Whether the registration takes this prepared node. NULL takes every node, as all reference
    // registrations do.
    bool (*claims)(midge_node *node);

    // Emits the node's steps. Not called if all the node's outputs are empty, or if `prepare` has
    // computed them. May be NULL if `prepare` always computes them.
    midge_status (*lower)(midge_node *node);

    // For a registration that enables an option, such as midge_op_plugins: sets that option up in
    // the settings. `memory` lasts as long as the interpreter.
    midge_status (*open)(const midge_options *options, struct midge_settings *settings,
                         struct midge_memory *memory, midge_error *error);
};

#endif
