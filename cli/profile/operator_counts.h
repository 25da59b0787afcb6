// How many nodes of each operator a model has, in all its subgraphs, and where they run.

#ifndef MIDGE_CLI_PROFILE_OPERATOR_COUNTS_H
#define MIDGE_CLI_PROFILE_OPERATOR_COUNTS_H

#include "format/tflite.h"

typedef struct operator_count {
    const char *name;    // NULL for a builtin that is newer than Midge.
    int32_t code;        // The builtin's number.
    const char *backend; // NULL where that is not known.
    size_t count;
} operator_count;

typedef struct operator_counts {
    operator_count *rows; // One for each operator and back end, by name. The caller frees them.
    size_t count;
} operator_counts;

// `interpreter` was planned for the subgraph `planned`. Without one (NULL), no back ends are known.
operator_counts count_operators(const midge_subgraph *planned,
                                const midge_interpreter *interpreter);

#endif
