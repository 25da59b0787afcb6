// A model that is ready to invoke on the INPUTs of the command line.

#ifndef MIDGE_CLI_SESSION_H
#define MIDGE_CLI_SESSION_H

#include "input.h"

typedef struct cli_session {
    midge_model *model;
    midge_entry entry;
    midge_interpreter *interpreter;
    cli_input *inputs;
    uint32_t input_count;
    uint64_t load_nanoseconds; // To open and prepare the model, but not to read the INPUTs.
} cli_session;

typedef enum input_need { INPUTS_REQUIRED, INPUTS_OPTIONAL } input_need;

// Call session_close even if it fails.
cli_status session_open(const cli_options *options, input_need need, cli_session *session);
void session_close(cli_session *session);

cli_status session_invoke(const cli_session *session);

void session_print_inputs(const cli_session *session);
json_t *session_inputs_json(const cli_session *session);

#endif
