// What a model's author has said about its inputs and outputs: the FlatBuffer that is stored under
// the name TFLITE_METADATA. Running a model never depends on it.

#ifndef MIDGE_FORMAT_METADATA_H
#define MIDGE_FORMAT_METADATA_H

#include "format/tflite.h"

// A zeroed struct stands for no metadata. A text that the metadata leaves out is NULL.
typedef struct midge_metadata {
    midge_vector subgraphs;
    const char *name;
    const char *description;
    const char *version;
    const char *author;
    const char *license;
} midge_metadata;

// Leaves `metadata` cleared if the file has none, or on failure.
midge_status midge_metadata_read(midge_file file, midge_metadata *metadata, midge_error *error);

typedef enum midge_box_form {
    MIDGE_BOX_NONE,
    MIDGE_BOX_EDGES,  // Left, top, right and bottom.
    MIDGE_BOX_CORNER, // Left, top, width and height.
    MIDGE_BOX_CENTER, // The centre's x and y, width and height.
} midge_box_form;

typedef struct midge_box_format {
    midge_box_form form;
    uint8_t places[4]; // The position of each of the form's numbers among a box's four values.
    bool is_in_pixels; // Pixels of the model's input. Otherwise, fractions of the input's size.
} midge_box_format;

// A field that the metadata leaves out is 0, NULL or an empty vector.
typedef struct midge_tensor_metadata {
    const char *name;
    const char *description;
    const char *labels; // The name of a file in the ZIP archive at the end of the model.
    midge_vector mean;  // Floats. A pixel x, from 0 to 255, stands for (x - mean) / std.
    midge_vector std;
    uint32_t sample_rate;
    uint32_t channels; // Audio channels.
    float score_threshold;
    midge_box_format box;
} midge_tensor_metadata;

// `port` is as for midge_entry_port.
midge_tensor_metadata midge_metadata_of(const midge_metadata *metadata, const midge_entry *entry,
                                        size_t port);

#endif
