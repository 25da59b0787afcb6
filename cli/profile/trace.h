// A profile's steps in Chrome's Trace Event format, which Perfetto also opens.

#ifndef MIDGE_CLI_PROFILE_TRACE_H
#define MIDGE_CLI_PROFILE_TRACE_H

#include "profile/timing.h"

// A slice for each invoke, with one for each of its steps inside it.
json_t *trace_json(const cli_session *session, const profile *measured);

#endif
