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
    // What to assume for an image, as another version of the model has it. The counts may be 0.
    channel_values likely_mean;
    channel_values likely_std;
    bool is_ultralytics;  // An Ultralytics export, which takes pixels from 0 to 1.
    unsigned noted_kinds; // A bit for each input_kind whose assumptions have been reported.
} input_port;

// Fails if `array` is larger than --max-memory.
cli_status port_check_memory(const char *path, const cli_options *options,
                             const midge_tensor *array);

// Calls port_check_memory, then allocates zeroed data for `array`.
cli_status port_allocate(const char *path, const cli_options *options, midge_tensor *array);

// Where a setting, such as the normalisation or the sample rate, came from.
typedef enum setting_origin { FROM_ASSUMPTION, FROM_METADATA, FROM_OPTIONS } setting_origin;

// The words printed before a setting, as in "assuming --rate 16000".
static inline const char *origin_phrase(setting_origin origin) {
    return (const char *[]){"assuming", "with the model's", "with"}[origin];
}

static inline const char *origin_name(setting_origin origin) {
    return (const char *[]){"assumed", "metadata", "options"}[origin];
}

#endif
