// Turning an image file into the elements of a model's input.

#ifndef MIDGE_CLI_INPUT_IMAGE_H
#define MIDGE_CLI_INPUT_IMAGE_H

#include "input/pixels.h"
#include "input/port.h"
#include "json.h"
#include "options.h"

// An image, and what was done to it. A pixel x, from 0 to 255, became (x - mean) / std.
typedef struct cli_image {
    photo source;
    pixel_area area;   // The part of it that was used.
    pixel_area placed; // The part of the input that this was resized to.
    int input_width;
    int input_height;
    bool is_bgr;
    bool has_channels_first;
    channel_values mean;
    channel_values std;
    setting_origin normalization;
} cli_image;

// Sets the shape, bytes and data of `array`, which starts as the port's tensor. A height or width
// that the model leaves free (-1) takes the image's. The caller frees the data and calls
// image_free, even on failure.
cli_status image_read(midge_mapping file, const char *path, const cli_options *options,
                      const input_port *port, midge_tensor *array, cli_image *image);
void image_free(cli_image *image);

// Such as "--mean 127.5 --std 127.5".
typedef struct normalization_text {
    char text[128];
} normalization_text;

normalization_text image_normalization_text(const cli_image *image);

// Continues a line that began with the file's name.
void image_print(const cli_image *image);
json_t *image_json(const cli_image *image);

#endif
