// How many nodes of each operator a model has, in all its subgraphs, and where they run.

#ifndef MIDGE_CLI_PROFILE_CENSUS_H
#define MIDGE_CLI_PROFILE_CENSUS_H

#include "format/tflite.h"

typedef struct census_row {
    const char *name;    // NULL for a builtin that is newer than Midge.
    int32_t code;        // The builtin's number.
    const char *backend; // NULL where that is not known.
    size_t count;
} census_row;

typedef struct census {
    census_row *rows; // One for each operator and back end, by name. The caller frees them.
    size_t count;
} census;

// `interpreter` runs `planned`, or is NULL.
census census_take(const midge_subgraph *planned, const midge_interpreter *interpreter);

#endif
