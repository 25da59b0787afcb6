// Two sessions that have been fed the same real numbers.

#ifndef MIDGE_CLI_COMPARE_SESSION_PAIR_H
#define MIDGE_CLI_COMPARE_SESSION_PAIR_H

#include "session.h"

// It points into itself, and so must not be moved.
typedef struct session_pair {
    cli_options options[2];
    cli_session sides[2];
    const cli_session *leader; // The side that read the files. The other side copies its inputs.
    bool cannot_run;           // After feeding has failed: no other files would help.
} session_pair;

// The first side is the command line's model, and the second is what it is compared against.
// Call session_pair_close even if it fails.
cli_status session_pair_open(const cli_options *options, bool keep_all_tensors, session_pair *pair);
void session_pair_close(session_pair *pair);

// The files are as for session_choose_files. Without any, the inputs are random.
cli_status session_pair_feed(session_pair *pair, char *const *paths, size_t count);

// The back ends of one side, for people to read.
static inline const char *session_pair_backends(const cli_options *side) {
    return side->interpreter.backends ? side->interpreter.backends : "cpu,reference";
}

#endif
