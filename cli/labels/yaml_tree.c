#include "labels/yaml_tree.h"

#include <stdlib.h>
#include <string.h>
#include <yaml.h>

enum { MAX_DEPTH = 32, MAX_DIGITS = 9 };

typedef struct {
    const char *path;
    json_t **root;
    json_t *open[MAX_DEPTH]; // The lists and maps that have started and not ended.
    size_t depth;
    char *key; // Of the innermost map, while it awaits its value.
} tree_builder;

static cli_status refuse(const tree_builder *self, yaml_mark_t place, const char *problem) {
    return fail("%s: line %zu of this YAML: %s", self->path, place.line + 1, problem);
}

static json_t *scalar_of(const yaml_event_t *event) {
    const char *text = (const char *)event->data.scalar.value;
    const size_t digits = strspn(text, "0123456789");
    const bool is_integer = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE && digits > 0 &&
                            digits <= MAX_DIGITS && !text[digits] && (*text != '0' || digits == 1);
    return is_integer ? json_integer(strtol(text, NULL, 10)) : json_from_text(text);
}

static cli_status add_key(tree_builder *self, const yaml_event_t *event) {
    if (event->type != YAML_SCALAR_EVENT)
        return refuse(self, event->start_mark, "a key is not plain text");
    self->key = span_copy(span_of((const char *)event->data.scalar.value));
    if (json_object_get(self->open[self->depth - 1], self->key))
        return fail("%s: line %zu of this YAML repeats the key \"%.64s\"", self->path,
                    event->start_mark.line + 1, self->key);
    return CLI_OK;
}

static cli_status add_node(tree_builder *self, const yaml_event_t *event) {
    json_t *parent = self->depth ? self->open[self->depth - 1] : NULL;
    if (json_is_object(parent) && !self->key)
        return add_key(self, event);
    if (!parent && *self->root)
        return refuse(self, event->start_mark, "a second document starts");
    if (self->depth == MAX_DEPTH)
        return refuse(self, event->start_mark, "lists and maps are nested more than 32 deep");

    json_t *value = event->type == YAML_SCALAR_EVENT           ? scalar_of(event)
                    : event->type == YAML_SEQUENCE_START_EVENT ? json_array()
                    : event->type == YAML_MAPPING_START_EVENT  ? json_object()
                                                               : json_null();
    if (!parent)
        *self->root = value;
    else if (self->key)
        json_object_set_new_nocheck(parent, self->key, value);
    else
        json_array_append_new(parent, value);
    free(self->key);
    self->key = NULL;
    if (json_is_array(value) || json_is_object(value))
        self->open[self->depth++] = value;
    return CLI_OK;
}

static cli_status take_event(tree_builder *self, const yaml_event_t *event) {
    switch (event->type) {
    case YAML_SCALAR_EVENT:
    case YAML_ALIAS_EVENT:
    case YAML_SEQUENCE_START_EVENT:
    case YAML_MAPPING_START_EVENT:
        return add_node(self, event);
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
        self->depth--;
        return CLI_OK;
    default:
        return CLI_OK;
    }
}

cli_status yaml_tree_read(span text, const char *path, json_t **root) {
    *root = NULL;
    tree_builder self = {path, root};
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        exit_out_of_memory();
    yaml_parser_set_input_string(&parser, (const unsigned char *)text.text, text.length);
    cli_status status = CLI_OK;
    for (bool has_ended = false; status == CLI_OK && !has_ended;) {
        yaml_event_t event;
        if (!yaml_parser_parse(&parser, &event)) {
            status = refuse(&self, parser.problem_mark,
                            parser.problem ? parser.problem : "out of memory");
            break;
        }
        status = take_event(&self, &event);
        has_ended = event.type == YAML_STREAM_END_EVENT;
        yaml_event_delete(&event);
    }
    free(self.key);
    yaml_parser_delete(&parser);
    return status;
}
