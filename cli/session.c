#include "session.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/shape.h"
#include "runtime/inspect.h"
#include "text.h"

static cli_status read_inputs(const cli_options *options, input_need need, cli_session *session) {
    const uint32_t count = session->entry.inputs.count;
    if (options->input_count != count && (options->input_count || need == INPUTS_REQUIRED))
        return fail_usage("the model takes %u input%s, but was given %zu: see midge info %s", count,
                          text_plural(count), options->input_count, options->model);
    session->inputs = allocate(count, sizeof *session->inputs);
    session->input_count = count;
    bool has_image = false;
    for (uint32_t i = 0; i < count; i++) {
        CLI_TRY(input_read(options, &session->entry, i, &session->inputs[i]));
        has_image |= session->inputs[i].is_image;
    }
    if (!has_image && (options->mean.count || options->std.count))
        return fail_usage("--mean and --std are for images, and no input is one");
    return CLI_OK;
}

// A model that seems at odds with itself is more likely at odds with a resized input.
static void blame_resized_input(const cli_session *session, midge_error *error) {
    for (uint32_t i = 0; i < session->input_count; i++) {
        const cli_input *input = &session->inputs[i];
        if (input_is_resized(input))
            midge_error_prepend(error, "%.*s has the shape %s in place of %s: ", 128, input->path,
                                midge_shape_text(&input->array.shape).text,
                                midge_shape_text(&input->declared_shape).text);
    }
}

static cli_status create_interpreter(midge_options options, cli_session *session) {
    midge_shape *shapes = allocate(session->input_count, sizeof *shapes);
    for (uint32_t i = 0; i < session->input_count; i++)
        shapes[i] = session->inputs[i].array.shape;
    options.input_shapes = shapes;
    midge_error error;
    const midge_status status =
        midge_interpreter_create(session->model, &options, &session->interpreter, &error);
    free(shapes);
    if (status == MIDGE_ERROR_MODEL)
        blame_resized_input(session, &error);
    return status == MIDGE_OK ? CLI_OK : fail_with(&error);
}

cli_status session_open(const cli_options *options, input_need need, cli_session *session) {
    *session = (cli_session){0};
    midge_error error;
    uint64_t start = midge_os_now();
    if (midge_model_open(options->model, &session->model, &error))
        return fail_with(&error);
    session->load_nanoseconds = midge_os_now() - start;

    if (midge_model_entry(session->model, options->interpreter.signature, &session->entry, &error))
        return fail_with(&error);
    CLI_TRY(read_inputs(options, need, session));

    start = midge_os_now();
    CLI_TRY(create_interpreter(options->interpreter, session));
    session->load_nanoseconds += midge_os_now() - start;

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

void session_close(cli_session *session) {
    for (uint32_t i = 0; i < session->input_count; i++)
        input_free(&session->inputs[i]);
    free(session->inputs);
    midge_interpreter_free(session->interpreter);
    midge_model_free(session->model);
}

cli_status session_invoke(const cli_session *session) {
    midge_error error;
    return midge_invoke(session->interpreter, &error) ? fail_with(&error) : CLI_OK;
}

void session_print_inputs(const cli_session *session) {
    for (uint32_t i = 0; i < session->input_count; i++)
        input_print(i, &session->inputs[i]);
}

json_t *session_inputs_json(const cli_session *session) {
    json_t *list = json_array();
    for (uint32_t i = 0; i < session->input_count; i++)
        json_array_append_new(list, input_json(&session->inputs[i]));
    return list;
}
