// The TensorFlow Lite delegate plug-in that --delegate names.

#ifndef MIDGE_CLI_DELEGATE_H
#define MIDGE_CLI_DELEGATE_H

#include "midge/delegate.h"
#include "session.h"

// It must outlive the interpreters that use the options.
typedef struct cli_delegate {
    midge_delegate *loaded;
    const midge_plugin *plugins[2];
    midge_error last_warning;
} cli_delegate;

// Loads the plug-in into a zeroed `delegate`, and puts it first among the options' back ends. A
// plug-in that makes no delegate is reported and left out. Call delegate_close even if this fails.
cli_status delegate_open(cli_options *options, cli_delegate *delegate);
void delegate_close(cli_delegate *delegate);

// These return whether the delegate ran the given node, or any node, in the latest invoke.
bool delegate_has_node(const cli_session *session, uint32_t node);
bool delegate_has_run(const cli_session *session);

#endif
