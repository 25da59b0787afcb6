// The operator interface. A definition says what an operator means; the registrations of the
// operator table say who can run it, for which types.

#ifndef MIDGE_GRAPH_OPERATOR_H
#define MIDGE_GRAPH_OPERATOR_H

#include "base/type.h"
#include "midge/midge.h"

typedef struct midge_node midge_node;
typedef struct midge_backend midge_backend;
struct midge_memory;
struct midge_settings;

enum { MIDGE_ANY_COUNT = UINT8_MAX };

// The codes of the definitions that serve any node: one that the caller has an operator for, and
// one that a plug-in has claimed and Midge cannot prepare. The last serves no node by itself.
enum { MIDGE_CODE_CALLERS = -1, MIDGE_CODE_FOREIGN = -2, MIDGE_CODE_REQUANTIZE = -3 };

// For `copied_inputs`: the bit for one of the first seven inputs, and the value for all there are.
#define MIDGE_COPIES(position) (1u << (position))
enum { MIDGE_COPIES_ALL = UINT8_MAX };

typedef struct midge_arity {
    uint8_t min_inputs; // These can't be omitted.
    uint8_t max_inputs; // Or MIDGE_ANY_COUNT, and then none can.
    uint8_t outputs;    // Or MIDGE_ANY_COUNT.
} midge_arity;

typedef struct midge_op_def {
    int32_t code; // TFL_OP_*.
    midge_arity arity;
    uint8_t data_input;    // The input that a registration's `types` are about: 0, 1 or 2.
    uint8_t weights_input; // The one that its `weight_types` are about. 0 stands for the second.
    bool expands_weights;  // Its one output, if constant, is computed only where it is wanted.
    bool saves_memory;     // With that: in a caller's buffer, each run computes a large output.
    bool has_effects;      // It keeps state or calls subgraphs: it is never folded or left out.
    bool
        is_costly; // Its work may far exceed its size. It is left to a run, which can be cancelled.
    // The inputs whose elements become the output's unchanged. graph/requantize.h converts them if
    // their scale or zero point is not the output's.
    uint8_t copied_inputs;
    uint16_t options_size;   // Of node->options, which `prepare` fills and every back end reads.
    const char *custom_name; // For TFL_OP_CUSTOM.

    // Raises every error that the node can have, and sets the shape of each output. The arity
    // holds, and some registration matches the node's types.
    midge_status (*prepare)(midge_node *node);
} midge_op_def;

struct midge_operator {
    const midge_op_def
        *def; // NULL if the registration only brings in a back end that needs no others.
    midge_type_set types;         // Of the data input. Empty for any.
    midge_type_set weight_types;  // Of the weights. Empty if that doesn't matter.
    const midge_backend *backend; // NULL for the reference.

    // Whether it takes this prepared node. May be NULL, as it is for every reference registration.
    bool (*claims)(midge_node *node);

    // Emits the node's steps. Not called if all its outputs are empty, or if `prepare` has given
    // them their values. May be NULL if it always does.
    midge_status (*lower)(midge_node *node);

    // For a registration that serves something in the options: adds that to the settings. The
    // memory lasts as long as the interpreter.
    midge_status (*open)(const midge_options *options, struct midge_settings *settings,
                         struct midge_memory *memory, midge_error *error);
};

#endif
