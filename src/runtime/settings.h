// From the caller's options to the settings that planning uses.

#ifndef MIDGE_RUNTIME_SETTINGS_H
#define MIDGE_RUNTIME_SETTINGS_H

#include "graph/graph.h"

// `given` may be NULL, or from an earlier release. Sets `input_shapes` to theirs.
midge_status midge_read_options(const midge_options *given, midge_settings *settings,
                                const midge_shape **input_shapes, midge_error *error);

// Every row that <midge/operators.h> declares.
extern const midge_operator *const midge_all_operators[];
extern const size_t midge_all_operator_count;

#endif
