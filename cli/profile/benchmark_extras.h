// The flags of TensorFlow Lite's benchmark_model that are for features which Midge lacks. A script
// may pass them, but it must not get times that seem to come from such a feature.

#ifndef MIDGE_CLI_PROFILE_BENCHMARK_EXTRAS_H
#define MIDGE_CLI_PROFILE_BENCHMARK_EXTRAS_H

#include "status.h"

// Returns whether a word of the command line, such as "--use_gpu=false", is one of these flags.
bool benchmark_extras_has(const char *word);

// Ignores such a flag, warns that it has no effect, or refuses it.
cli_status benchmark_extras_apply(const char *word);

#endif
