#include "compare/session_pair.h"

#include "compare/follow.h"

static bool has_quantized_input(const cli_session *session) {
    for (uint32_t i = 0; i < session->input_count; i++) {
        if (tensor_is_quantized(&session->ports[i].tensor))
            return true;
    }
    return false;
}

// The second side reads the files if only it has a quantised input, which tells the range of the
// values. That applies only to random inputs and to images whose normalisation is a guess. Other
// files, such as saved tensors, are meant for the first side.
static bool should_second_lead(const session_pair *pair) {
    const cli_session *first = &pair->sides[0];
    for (uint32_t i = 0; i < first->input_count; i++) {
        const cli_input *input = &first->inputs[i];
        const bool is_guess =
            input->kind == INPUT_IMAGE && input->image.normalization == FROM_ASSUMPTION;
        if (input->path && !is_guess)
            return false;
    }
    return !has_quantized_input(first) && has_quantized_input(&pair->sides[1]);
}

// Fills the inputs that have no file with random values. Unquantised integers wider than 8 bits
// stay zero, since they are often indices or sizes.
static void fill_unfed_inputs(cli_session *session) {
    for (uint32_t i = 0; i < session->input_count; i++) {
        const midge_tensor *input = &session->ports[i].tensor;
        if (midge_type_in(input->type, MIDGE_SET_REAL))
            session_randomize(session, i, (real_range){-1, 1});
        else if (tensor_is_quantized(input) || midge_type_in(input->type, MIDGE_SET_Q8))
            session_randomize(session, i, integer_range(input->type));
    }
}

static void choose_options(const cli_options *options, bool keep_all_tensors, session_pair *pair) {
    pair->options[0] = *options;
    pair->options[0].interpreter.keep_all_tensors = keep_all_tensors;
    pair->options[0].interpreter.random_seed = 1; // Both sides must draw the same numbers.
    cli_options *second = &pair->options[1];
    *second = pair->options[0];
    second->interpreter.plugins = NULL;
    if (options->against)
        second->model = options->against;
    if (options->against_backends || !options->against)
        second->interpreter.backends =
            options->against_backends ? options->against_backends : "reference";
}

cli_status session_pair_open(const cli_options *options, bool keep_all_tensors,
                             session_pair *pair) {
    choose_options(options, keep_all_tensors, pair);
    CLI_TRY(session_open(&pair->options[0], &pair->sides[0]));
    CLI_TRY(session_open(&pair->options[1], &pair->sides[1]));
    return follow_check(&pair->sides[0], &pair->sides[1]);
}

cli_status session_pair_feed(session_pair *pair, char *const *paths, size_t count) {
    cli_session *leader = &pair->sides[0];
    cli_session *follower = &pair->sides[1];
    if (count)
        CLI_TRY(session_choose_files(leader, paths, count));
    const cli_status read = session_feed(leader);
    pair->cannot_run = read == CLI_OK || leader->cannot_run;
    CLI_TRY(read);
    if (should_second_lead(pair)) {
        follower = &pair->sides[0];
        leader = &pair->sides[1];
        CLI_TRY(follow_files(follower, leader));
    }
    pair->leader = leader;
    fill_unfed_inputs(leader);
    return follow_inputs(leader, follower);
}

void session_pair_close(session_pair *pair) {
    session_close(&pair->sides[0]);
    session_close(&pair->sides[1]);
}
