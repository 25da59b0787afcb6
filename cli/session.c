#include "session.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/shape.h"
#include "open_model.h"
#include "runtime/heap/inspect.h"
#include "text.h"

static input_port describe_input(const cli_session *session, uint32_t position) {
    const midge_entry *entry = &session->entry;
    input_port port = {entry, position, midge_entry_tensor(entry, position)};
    port.tensor.data = NULL;
    port.signature = midge_file_shape_signature(&entry->subgraph, port.tensor.index);
    port.metadata = midge_metadata_of(&session->metadata, entry, position);
    port.recipe = session->decoding.image;
    port.recipe_origin = session->decoding.origin;
    return port;
}

static void allocate_inputs(cli_session *session) {
    const uint32_t count = session->input_count = session->entry.inputs.count;
    session->ports = allocate(count, sizeof *session->ports);
    session->paths = (const char **)allocate(count, sizeof *session->paths);
    session->inputs = allocate(count, sizeof *session->inputs);
}

cli_status session_open(const cli_options *options, cli_session *session) {
    *session = (cli_session){.options = options};
    midge_error error;
    const uint64_t start = midge_os_now();
    CLI_TRY(open_model(options, &session->model, &session->extracted));
    session->load_nanoseconds = midge_os_now() - start;

    if (midge_model_entry(session->model, options->interpreter.signature, &session->entry, &error))
        return fail_with(&error);
    session->metadata = open_metadata(session->model, options->model);

    CLI_TRY(detector_choose(options, session->model, &session->entry, &session->metadata,
                            &session->decoding));

    allocate_inputs(session);
    for (uint32_t i = 0; i < session->input_count; i++)
        session->ports[i] = describe_input(session, i);
    return CLI_OK;
}

void session_share(const cli_session *owner, cli_session *session) {
    *session = (cli_session){.options = owner->options,
                             .model = owner->model,
                             .is_sharing = true,
                             .entry = owner->entry,
                             .metadata = owner->metadata,
                             .decoding = owner->decoding};
    allocate_inputs(session);
    memcpy(session->ports, owner->ports, session->input_count * sizeof *session->ports);
}

void session_close(cli_session *session) {
    for (uint32_t i = 0; i < session->input_count; i++)
        input_free(&session->inputs[i]);
    free(session->inputs);
    free((void *)session->paths);
    free(session->ports);
    midge_interpreter_free(session->interpreter);
    if (!session->is_sharing)
        midge_model_free(session->model);
    free(session->extracted);
}

// Feeding -----------------------------------------------------------------------------------------

bool session_are_separate_runs(const cli_session *session, char *const *paths, size_t count) {
    if (session->input_count == 0 || count == 0)
        return false;
    return session->input_count == 1 || input_is_archive(paths[0]);
}

cli_status session_choose_files(cli_session *session, char *const *paths, size_t count) {
    const uint32_t wanted = session->input_count;
    if (count != wanted && !(count == 1 && wanted && input_is_archive(paths[0])))
        return fail_usage("the model takes %u input%s, but was given %zu: see midge info %s",
                          wanted, text_plural(wanted), count, session->options->model);
    for (uint32_t i = 0; i < wanted; i++)
        session->paths[i] = paths[count == wanted ? i : 0];
    return CLI_OK;
}

cli_status session_choose_operands(cli_session *session) {
    const cli_options *options = session->options;
    return options->input_count
               ? session_choose_files(session, options->inputs, options->input_count)
               : CLI_OK;
}

// If an input was resized, that is the likely cause of an error in the model, so the message names
// it. Returns whether any was.
static bool blame_resized_input(const cli_session *session, midge_error *error) {
    bool is_any_resized = false;
    for (const cli_input *input = session->inputs; input < session->inputs + session->input_count;
         input++) {
        if (!input_is_resized(input))
            continue;
        midge_error_prepend(error, "%.*s has the shape %s in place of %s: ", 128,
                            input->path ? input->path : input->array.name,
                            midge_shape_text(&input->array.shape).text,
                            midge_shape_text(&input->declared_shape).text);
        is_any_resized = true;
    }
    return is_any_resized;
}

static midge_status fit_interpreter(cli_session *session, const midge_shape *shapes,
                                    midge_error *error) {
    if (!session->interpreter) {
        midge_options options = session->options->interpreter;
        options.input_shapes = shapes;
        return midge_interpreter_create(session->model, &options, &session->interpreter, error);
    }
    midge_reset(session->interpreter);
    for (uint32_t i = 0; i < session->input_count; i++) {
        const midge_tensor input = midge_input(session->interpreter, i);
        if (!midge_shape_equal(&input.shape, &shapes[i]))
            return midge_interpreter_resize(session->interpreter, shapes, error);
    }
    return MIDGE_OK;
}

static cli_status prepare(cli_session *session) {
    midge_shape *shapes = allocate(session->input_count, sizeof *shapes);
    for (uint32_t i = 0; i < session->input_count; i++)
        shapes[i] = session->inputs[i].array.shape;
    midge_error error;
    const uint64_t start = midge_os_now();
    const midge_status status = fit_interpreter(session, shapes, &error);
    session->load_nanoseconds += midge_os_now() - start;
    free(shapes);
    if (status == MIDGE_OK)
        return CLI_OK;
    const bool is_inputs_fault =
        status == MIDGE_ERROR_MODEL && blame_resized_input(session, &error);
    session->cannot_run = !is_inputs_fault && !session->interpreter;
    return fail_with(&error);
}

static cli_status copy_inputs(const cli_session *session) {
    for (uint32_t i = 0; i < session->input_count; i++) {
        const midge_tensor *array = &session->inputs[i].array;
        const midge_tensor input = midge_input(session->interpreter, i);
        // A file may list one tensor as two inputs, and then only one shape can hold.
        if (array->data && array->bytes != input.bytes)
            return fail("%s: the model has another shape for the input \"%s\"",
                        session->inputs[i].path, input.name);
        if (array->data && array->bytes)
            memcpy(input.data, array->data, array->bytes);
    }
    return CLI_OK;
}

cli_status session_feed(cli_session *session) {
    for (uint32_t i = 0; i < session->input_count; i++) {
        input_free(&session->inputs[i]);
        CLI_TRY(input_read(session->paths[i], session->options, &session->ports[i],
                           &session->inputs[i]));
    }
    CLI_TRY(prepare(session));
    return copy_inputs(session);
}

void session_randomize(cli_session *session, uint32_t position, real_range range) {
    const midge_tensor input = midge_input(session->interpreter, position);
    if (session->paths[position] || !midge_type_in(input.type, REAL_TYPES))
        return;
    tensor_randomize(&input, range);
    session->inputs[position].is_random = true;
}

cli_status session_check_options(const cli_session *session) {
    const cli_options *options = session->options;
    if ((options->mean.count || options->std.count) && !session_find_input(session, INPUT_IMAGE))
        return fail_usage("--mean and --std are for images, and no input is one");
    if (options->crop > 0 && !session_find_input(session, INPUT_IMAGE))
        return fail_usage("--crop is for images, and no input is one");
    if ((options->rate || options->hop > 0) && !session_find_input(session, INPUT_SOUND))
        return fail_usage("--rate and --hop are for sounds, and no input is one");
    return CLI_OK;
}

cli_status session_start(const cli_options *options, cli_session *session) {
    CLI_TRY(session_open(options, session));
    CLI_TRY(session_choose_operands(session));
    CLI_TRY(session_feed(session));
    return session_check_options(session);
}

const cli_input *session_find_input(const cli_session *session, input_kind kind) {
    for (uint32_t i = 0; i < session->input_count; i++) {
        if (session->inputs[i].kind == kind)
            return &session->inputs[i];
    }
    return NULL;
}

bool session_has_next_window(const cli_session *session) {
    for (uint32_t i = 0; i < session->input_count; i++) {
        if (session->inputs[i].kind == INPUT_SOUND && sound_has_next(&session->inputs[i].sound))
            return true;
    }
    return false;
}

cli_status session_next_window(cli_session *session) {
    for (cli_input *input = session->inputs; input < session->inputs + session->input_count;
         input++) {
        if (input->kind == INPUT_SOUND)
            CLI_TRY(sound_advance(&input->sound, &input->array));
    }
    return copy_inputs(session);
}

// Running and showing -----------------------------------------------------------------------------

cli_status session_invoke(const cli_session *session) {
    midge_error error;
    if (midge_invoke(session->interpreter, &error) == MIDGE_OK)
        return CLI_OK;
    if (session->input_count && session->paths[0])
        return fail("%s: %s", session->paths[0], error.message);
    return fail_with(&error);
}

void session_print_inputs(const cli_session *session) {
    for (uint32_t i = 0; i < session->input_count; i++) {
        tensor_print("input", i, &session->inputs[i].array);
        input_print(&session->inputs[i]);
    }
}

void session_note_assumptions(const cli_session *session) {
    for (uint32_t i = 0; i < session->input_count; i++) {
        const cli_input *input = &session->inputs[i];
        if (!(session->ports[i].noted_kinds & 1u << input->kind))
            input_note_assumption(input);
        session->ports[i].noted_kinds |= 1u << input->kind;
    }
}

json_t *session_inputs_json(const cli_session *session) {
    json_t *list = json_array();
    for (uint32_t i = 0; i < session->input_count; i++)
        json_array_append_new(list, input_json(&session->inputs[i]));
    return list;
}
