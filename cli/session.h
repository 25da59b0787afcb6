// A model, and an interpreter that has been fed from files.

#ifndef MIDGE_CLI_SESSION_H
#define MIDGE_CLI_SESSION_H

#include "detectors/choice.h"
#include "input/input.h"
#include "tensor.h"

// It points into itself, and so must not be moved.
typedef struct cli_session {
    const cli_options *options;
    midge_model *model;
    midge_entry entry;
    midge_metadata metadata;
    detector_choice decoding;

    uint32_t input_count;
    input_port *ports;
    const char **paths; // The file for each input, or NULL for zeros.
    cli_input *inputs;

    void *extracted;                // The model's bytes, if they come from a bundle.
    midge_interpreter *interpreter; // NULL until the first feed.
    bool cannot_run;                // Feeding has failed, and no other files would help.
    bool is_sharing;                // The model belongs to another session.
    uint64_t load_nanoseconds;      // To open and prepare the model, but not to read the files.
} cli_session;

// Opens the model. Call session_close even if it fails.
cli_status session_open(const cli_options *options, cli_session *session);
void session_close(cli_session *session);

// Opens a session on the model of another, which must outlive it. The two may run at the same
// time, on one copy of the weights.
void session_share(const cli_session *owner, cli_session *session);

// Returns true if each file is a separate run, and false if the files are the inputs of one run.
bool session_are_separate_runs(const cli_session *session, char *const *paths, size_t count);

// Sets the session's `paths` from one file for each input, or one .npz for all.
cli_status session_choose_files(cli_session *session, char *const *paths, size_t count);

// Calls session_choose_files with the command line's INPUTs, if there are any.
cli_status session_choose_operands(cli_session *session);

// Reads `paths`, and leaves the interpreter with those inputs and with fresh state.
cli_status session_feed(cli_session *session);

// Opens, feeds the INPUTs of the command line, and checks the options.
cli_status session_start(const cli_options *options, cli_session *session);

// Fills a numeric input that has no file with random values. `range` is of stored values, not
// dequantised ones.
void session_randomize(cli_session *session, uint32_t position, real_range range);

// Fails if an option is for a kind of file that no input has, such as --mean without an image.
cli_status session_check_options(const cli_session *session);

// The first input of a kind, or NULL.
const cli_input *session_find_input(const cli_session *session, input_kind kind);

// All sounds advance together, until the longest ends. The model keeps its state between windows.
bool session_has_next_window(const cli_session *session);
cli_status session_next_window(cli_session *session);

cli_status session_invoke(const cli_session *session);

void session_print_inputs(const cli_session *session);
json_t *session_inputs_json(const cli_session *session);

// For CSV and JSON output: reports assumed settings on stderr, once for each input.
void session_note_assumptions(const cli_session *session);

#endif
