// Feeding a session what another has been fed. Their inputs pair up by name, or else by position.

#ifndef MIDGE_CLI_COMPARE_FOLLOW_H
#define MIDGE_CLI_COMPARE_FOLLOW_H

#include "session.h"

// The functions below need models with the same number of inputs. This fails if they differ.
cli_status follow_check(const cli_session *first, const cli_session *second);

// Like session_feed, with the real numbers that are in the leader's inputs.
cli_status follow_inputs(const cli_session *leader, cli_session *follower);

// Like session_feed, with the leader's files.
cli_status follow_files(const cli_session *leader, cli_session *follower);

#endif
