// Turning an image file into the elements of a model's input.

#ifndef MIDGE_CLI_IMAGE_H
#define MIDGE_CLI_IMAGE_H

#include "json.h"
#include "options.h"
#include "os/os.h"

// What was done to an image. A pixel x, from 0 to 255, became the real number (x - mean) / std.
typedef struct image_notes {
    int width; // Of the file.
    int height;
    channel_values mean;
    channel_values std;
    bool is_assumed; // The user gave neither of the two.
} image_notes;

// `array` comes as the model declares the input, and `signature` has -1 for its free axes, which
// take the image's extents. Sets the shape, bytes and data, which the caller frees.
cli_status image_read(midge_mapping file, const char *path, const cli_options *options,
                      const midge_shape *signature, midge_tensor *array, image_notes *notes);

// Finishes a line that began with the file's name.
void image_notes_print(const image_notes *notes);
json_t *image_notes_json(const image_notes *notes);

#endif
