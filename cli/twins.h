// Two sessions that have run on the same real numbers.

#ifndef MIDGE_CLI_TWINS_H
#define MIDGE_CLI_TWINS_H

#include "session.h"

// It points into itself, and so must not be moved.
typedef struct twins {
    cli_options options[2];
    cli_session sides[2];
    const cli_session *leader; // The side that read the files. The other took its values.
} twins;

// The first side is the command line's model, and the second is what it is compared against.
// Call twins_close even if it fails.
cli_status twins_run(const cli_options *options, bool keep_all_tensors, twins *pair);
void twins_close(twins *pair);

#endif
