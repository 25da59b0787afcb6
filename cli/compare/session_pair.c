#include "compare/session_pair.h"

#include <stdlib.h>
#include <string.h>

#include "base/shape.h"
#include "compare/pairing.h"
#include "text.h"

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

static cli_status copy_values(const midge_tensor *from, const midge_tensor *to) {
    const bool are_numbers =
        midge_type_in(from->type, REAL_TYPES) && midge_type_in(to->type, REAL_TYPES);
    if (!midge_shape_equal(&from->shape, &to->shape) || (!are_numbers && from->type != to->type))
        return fail("the models take different inputs: \"%s\" is %s %s, and \"%s\" is %s %s",
                    from->name, midge_type_name(from->type), midge_shape_text(&from->shape).text,
                    to->name, midge_type_name(to->type), midge_shape_text(&to->shape).text);
    if (from->type == to->type && from->scale == to->scale && from->zero_point == to->zero_point) {
        memcpy(to->data, from->data, to->bytes);
        return CLI_OK;
    }
    for (size_t i = 0; are_numbers && i < (size_t)midge_shape_count(&to->shape); i++)
        tensor_set_real(to, i, tensor_real(from, i));
    return CLI_OK;
}

// `sources` has the leader's position for each of the follower's inputs.
static cli_status follow(const cli_session *leader, const int32_t *sources, cli_session *follower) {
    for (uint32_t i = 0; i < follower->input_count; i++) {
        const cli_input *source = &leader->inputs[sources[i]];
        follower->paths[i] = NULL;
        if (input_is_resized(source))
            follower->ports[i].tensor.shape = source->array.shape;
    }
    CLI_TRY(session_feed(follower));
    for (uint32_t i = 0; i < follower->input_count; i++) {
        const midge_tensor from = midge_input(leader->interpreter, (size_t)sources[i]);
        const midge_tensor to = midge_input(follower->interpreter, i);
        CLI_TRY(copy_values(&from, &to));
    }
    return CLI_OK;
}

static cli_status feed_the_same_files(const cli_session *first, cli_session *second) {
    int32_t *sources = pairing_of_inputs(second, first);
    for (uint32_t i = 0; i < second->input_count; i++)
        second->paths[i] = first->paths[sources[i]];
    free(sources);
    return session_feed(second);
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
    cli_session *leader = &pair->sides[0];
    cli_session *follower = &pair->sides[1];
    CLI_TRY(session_start(&pair->options[0], leader));
    CLI_TRY(session_open(&pair->options[1], follower));
    if (leader->input_count != follower->input_count)
        return fail("%s takes %u input%s, but %s takes %u", options->model, leader->input_count,
                    text_plural(leader->input_count), options->against, follower->input_count);
    if (should_second_lead(pair)) {
        follower = &pair->sides[0];
        leader = &pair->sides[1];
        CLI_TRY(feed_the_same_files(follower, leader));
    }
    pair->leader = leader;
    fill_unfed_inputs(leader);
    int32_t *sources = pairing_of_inputs(follower, leader);
    const cli_status status = follow(leader, sources, follower);
    free(sources);
    return status;
}

void session_pair_close(session_pair *pair) {
    session_close(&pair->sides[0]);
    session_close(&pair->sides[1]);
}
