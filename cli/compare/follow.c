#include "compare/follow.h"

#include <stdlib.h>

#include "base/shape.h"
#include "compare/pairing.h"
#include "text.h"

cli_status follow_check(const cli_session *first, const cli_session *second) {
    if (first->input_count == second->input_count)
        return CLI_OK;
    return fail("%s takes %u input%s, but %s takes %u", first->options->model, first->input_count,
                text_plural(first->input_count), second->options->model, second->input_count);
}

// Plans for the shapes to which files have resized the leader's inputs.
static cli_status take_shapes(const cli_session *leader, const int32_t *sources,
                              cli_session *follower) {
    for (uint32_t i = 0; i < follower->input_count; i++) {
        const cli_input *source = &leader->inputs[sources[i]];
        follower->paths[i] = NULL;
        if (input_is_resized(source))
            follower->ports[i].tensor.shape = source->array.shape;
    }
    const cli_status status = session_feed(follower);
    for (uint32_t i = 0; i < follower->input_count; i++)
        follower->ports[i].tensor.shape = midge_entry_tensor(&follower->entry, i).shape;
    return status;
}

static cli_status copy_values(const midge_tensor *from, const midge_tensor *to) {
    const bool are_numbers =
        midge_type_in(from->type, REAL_TYPES) && midge_type_in(to->type, REAL_TYPES);
    if (!midge_shape_equal(&from->shape, &to->shape) || (!are_numbers && from->type != to->type))
        return fail("the models take different inputs: \"%s\" is %s %s, and \"%s\" is %s %s",
                    from->name, midge_type_name(from->type), midge_shape_text(&from->shape).text,
                    to->name, midge_type_name(to->type), midge_shape_text(&to->shape).text);
    if (are_numbers || tensor_has_same_format(from, to))
        tensor_convert(from, to);
    return CLI_OK;
}

cli_status follow_inputs(const cli_session *leader, cli_session *follower) {
    int32_t *sources = pairing_of_inputs(follower, leader);
    cli_status status = take_shapes(leader, sources, follower);
    for (uint32_t i = 0; i < follower->input_count && status == CLI_OK; i++) {
        const midge_tensor from = midge_input(leader->interpreter, (size_t)sources[i]);
        const midge_tensor to = midge_input(follower->interpreter, i);
        status = copy_values(&from, &to);
    }
    free(sources);
    return status;
}

cli_status follow_files(const cli_session *leader, cli_session *follower) {
    int32_t *sources = pairing_of_inputs(follower, leader);
    for (uint32_t i = 0; i < follower->input_count; i++)
        follower->paths[i] = leader->paths[sources[i]];
    free(sources);
    return session_feed(follower);
}
