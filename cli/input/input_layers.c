#include "input/input_layers.h"

#include <stdlib.h>
#include <string.h>

#include "base/shape.h"
#include "protection.h"
#include "text.h"

static bool take(const char **at, char expected) {
    const bool is_there = **at == expected;
    *at += is_there;
    return is_there;
}

static bool take_integer(const char **at, int32_t *value) {
    char *end;
    const long long whole = strtoll(*at, &end, 10);
    const bool is_valid = end != *at && whole == midge_saturate(whole);
    *value = midge_saturate(whole);
    *at = end;
    return is_valid;
}

static bool is_name(const char *name, size_t length, const char *text, size_t text_length) {
    return length == text_length && !strncmp(name, text, length);
}

// The names in --input_layer stand for the inputs in order, whatever the model calls them.
static cli_status find_input(const cli_session *session, const char *name, size_t length,
                             uint32_t *position) {
    const char *listed = session->options->benchmark.input_layer;
    for (*position = 0; *position < session->input_count; ++*position) {
        const char *own = listed ? listed : session->ports[*position].tensor.name;
        const size_t own_length = listed ? strcspn(own, ",") : strlen(own);
        if (is_name(name, length, own, own_length))
            return CLI_OK;
        if (listed)
            listed += own_length + (own[own_length] == ',');
    }
    return fail_usage("no input is named \"%.*s\": list them all in --input_layer", (int)length,
                      name);
}

// "1,30:1,10"
static cli_status read_shapes(const cli_session *session, const char *at) {
    bool is_valid = true;
    for (uint32_t i = 0; i < session->input_count && is_valid; i++) {
        midge_tensor *tensor = &session->ports[i].tensor;
        midge_shape *shape = &tensor->shape;
        is_valid = i == 0 || take(&at, ':');
        for (shape->rank = 0; is_valid && (shape->rank == 0 || take(&at, ','));)
            is_valid =
                shape->rank < MIDGE_MAX_RANK && take_integer(&at, &shape->dims[shape->rank++]);
        midge_error error;
        if (is_valid && midge_shape_check(shape, tensor->type, &error))
            return fail_usage("--input_layer_shape: the input \"%s\" %s", tensor->name,
                              error.message);
        if (is_valid)
            tensor->bytes = midge_shape_bytes(shape, tensor->type);
        session->ports[i].signature = *shape;
    }
    if (is_valid && !*at)
        return CLI_OK;
    return fail_usage(
        "--input_layer_shape takes %u shape%s such as 1,224,224,3, with : between them",
        session->input_count, text_plural(session->input_count));
}

// "first,1,2:second,0,254"
static cli_status read_ranges(const cli_session *session, const char *at, input_layers *layers) {
    do {
        const size_t length = strcspn(at, ",");
        uint32_t position;
        CLI_TRY(find_input(session, at, length, &position));
        at += length;
        int32_t low;
        int32_t high;
        if (!take(&at, ',') || !take_integer(&at, &low) || !take(&at, ',') ||
            !take_integer(&at, &high) || low > high || (*at && *at != ':'))
            return fail_usage(
                "--input_layer_value_range takes NAME,LOW,HIGH, with : between inputs");
        layers->ranges[position] = (struct layer_range){true, {low, high}};
    } while (take(&at, ':'));
    return CLI_OK;
}

// "first:path,second::0:path", where "::" is a colon in a name.
static cli_status read_files(const cli_session *session, char *text) {
    char *rest;
    for (char *item = strtok_r(text, ",", &rest); item; item = strtok_r(NULL, ",", &rest)) {
        size_t length = 0;
        const char *at = item;
        for (; *at && (*at != ':' || at[1] == ':'); at += *at == ':' ? 2 : 1)
            item[length++] = *at;
        if (!take(&at, ':') || !*at)
            return fail_usage("--input_layer_value_files takes NAME:FILE, with , between inputs");
        uint32_t position;
        CLI_TRY(find_input(session, item, length, &position));
        session->paths[position] = at;
        protection_add(at);
    }
    return CLI_OK;
}

cli_status input_layers_read(cli_session *session, input_layers *layers) {
    const benchmark_flags *flags = &session->options->benchmark;
    layers->ranges = allocate(session->input_count, sizeof *layers->ranges);
    if (flags->input_layer_shape)
        CLI_TRY(read_shapes(session, flags->input_layer_shape));
    if (flags->input_layer_value_range)
        CLI_TRY(read_ranges(session, flags->input_layer_value_range, layers));
    if (!flags->input_layer_value_files)
        return CLI_OK;
    layers->files = text_copy(flags->input_layer_value_files);
    return read_files(session, layers->files);
}

void input_layers_fill(cli_session *session, const input_layers *layers) {
    for (uint32_t i = 0; i < session->input_count; i++) {
        if (layers->ranges[i].is_given)
            session_randomize(session, i, layers->ranges[i].range);
    }
}

void input_layers_free(input_layers *layers) {
    free(layers->files);
    free(layers->ranges);
}
