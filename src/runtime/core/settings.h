// From the caller's options to the settings that planning uses.

#ifndef MIDGE_RUNTIME_CORE_SETTINGS_H
#define MIDGE_RUNTIME_CORE_SETTINGS_H

#include "graph/graph.h"

// Copies the caller's options, which may be NULL or from another release. Fields that an earlier
// release lacks become 0. Fields that a later release adds must be 0.
midge_status midge_copy_options(const midge_options *given, midge_options *options,
                                midge_error *error);

// Leaves the settings without a store, state or evaluator.
midge_status midge_read_settings(const midge_options *options, midge_settings *settings,
                                 midge_error *error);

// Adds the custom operators and the plug-ins. `memory` must last as long as the interpreter.
midge_status midge_open_extensions(const midge_options *options, midge_settings *settings,
                                   midge_memory *memory, midge_error *error);

static inline bool midge_review_plugins(const midge_settings *settings) {
    return settings->review_plugins && settings->review_plugins(settings);
}

// Finds a signature's number by its key. A NULL key gives MIDGE_NO_SIGNATURE.
midge_status midge_look_up_signature(midge_file file, const char *key, int32_t *signature,
                                     midge_error *error);

// Looks a signature up, and checks that its subgraph and its tensors exist.
midge_status midge_find_signature(midge_file file, const char *key, int32_t *signature,
                                  midge_error *error);

// Every registration that <midge/operators.h> declares.
extern const midge_operator *const midge_all_operators[];
extern const size_t midge_all_operator_count;

#endif
