// One of a model's inputs, with all that the model says about it.

#ifndef MIDGE_CLI_INPUT_PORT_H
#define MIDGE_CLI_INPUT_PORT_H

#include "format/metadata.h"
#include "options.h"

// Where a setting, such as the normalisation or the sample rate, came from.
typedef enum setting_origin { FROM_ASSUMPTION, FROM_METADATA, FROM_OPTIONS } setting_origin;

typedef enum image_fit {
    FIT_STRETCH,
    FIT_CENTER, // Letterboxed: the image keeps its proportions, and has a border on two sides.
    FIT_CORNER, // The same, but the border is only below it or to its right.
} image_fit;

// How a family of models takes an image.
typedef struct image_recipe {
    double mean;
    double std;
    image_fit fit;
    uint8_t border; // Its grey level.
    bool is_bgr;
} image_recipe;

typedef struct input_port {
    const midge_entry *entry;
    uint32_t position;
    midge_tensor tensor;   // Without data.
    midge_shape signature; // -1 on each axis whose extent the model leaves free.
    midge_tensor_metadata metadata;
    // What to assume for an image, as another version of the model has it. The counts may be 0.
    channel_values likely_mean;
    channel_values likely_std;
    const image_recipe *recipe; // NULL if the model is of no known family.
    setting_origin recipe_origin;
    unsigned noted_kinds; // A bit for each input_kind whose assumptions have been reported.
} input_port;

// Fails if `array` is larger than --max-memory.
cli_status port_check_memory(const char *path, const cli_options *options,
                             const midge_tensor *array);

// Calls port_check_memory, then allocates zeroed data for `array`.
cli_status port_allocate(const char *path, const cli_options *options, midge_tensor *array);

// The words printed before a setting, as in "assuming --rate 16000".
static inline const char *origin_phrase(setting_origin origin) {
    return (const char *[]){"assuming", "with the model's", "with"}[origin];
}

static inline const char *origin_name(setting_origin origin) {
    return (const char *[]){"assumed", "metadata", "options"}[origin];
}

#endif
