// One of a model's inputs, with all that the model says about it.

#ifndef MIDGE_CLI_INPUT_PORT_H
#define MIDGE_CLI_INPUT_PORT_H

#include "format/metadata.h"
#include "options.h"

typedef struct input_port {
    const midge_entry *entry;
    uint32_t position;
    midge_tensor tensor;   // Without data.
    midge_shape signature; // -1 on each axis whose extent the model leaves free.
    midge_tensor_metadata metadata;
    bool is_ultralytics;  // The model is theirs, so an image goes from 0 to 1.
    unsigned noted_kinds; // A bit for each input_kind whose assumptions have been reported.
} input_port;

// Fails if `array` is larger than --max-memory.
cli_status port_check_memory(const char *path, const cli_options *options,
                             const midge_tensor *array);

// Makes that check, and gives `array` zeroed data for its shape.
cli_status port_allocate(const char *path, const cli_options *options, midge_tensor *array);

// Who decided how a file becomes an input.
typedef enum setting_origin { FROM_ASSUMPTION, FROM_METADATA, FROM_OPTIONS } setting_origin;

// What goes before the setting in text.
static inline const char *origin_phrase(setting_origin origin) {
    return (const char *[]){"assuming", "with the model's", "with"}[origin];
}

static inline const char *origin_name(setting_origin origin) {
    return (const char *[]){"assumed", "metadata", "options"}[origin];
}

#endif
