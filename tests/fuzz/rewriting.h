// Checks that the passes' results are used, and that a plug-in sees only the file's own nodes.

#ifndef MIDGE_TESTS_FUZZ_REWRITING_H
#define MIDGE_TESTS_FUZZ_REWRITING_H

#include "format/tflite.h"
#include "subject.h"

// For midge_options.warn. It keeps the warning for the next function to show.
void keep_warning(void *user, const char *message);

// A rewritten model may be abandoned only for one of the stated limits, or for a composite that
// cannot run at all. Call it after each plan.
void require_rewrite_used(subject *self);

// Plans the model with a plug-in that claims random nodes of `subgraph`.
void check_with_plugin(midge_model *model, const midge_subgraph *subgraph, midge_options options,
                       uint64_t seed);

#endif
