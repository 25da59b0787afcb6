// Decoding, stretching and writing images. `path` is for messages: no library is given a file name.

#ifndef MIDGE_CLI_INPUT_PIXELS_H
#define MIDGE_CLI_INPUT_PIXELS_H

#include <stdio.h>

#include "os/os.h"
#include "status.h"

enum { RGB = 3 };

typedef struct picture {
    int width;
    int height;
    uint8_t *rgb; // Row by row from the top. Its owner frees it.
} picture;

// An image as a viewer shows it.
typedef struct photo {
    picture upright;
    bool was_turned;      // It was rotated or mirrored, as its EXIF data asks.
    bool was_transparent; // It had transparent pixels, and was composited on white.
} photo;

// The format that a file's first bytes suggest.
typedef struct image_format {
    char name[16];   // Such as "PNG", or empty.
    bool is_enabled; // It is one that Midge reads.
} image_format;

image_format pixels_format(midge_mapping file);

// These take a file whose format is enabled. Of several frames or pages, the first is decoded.
bool pixels_has_valid_header(midge_mapping file);
cli_status pixels_decode(midge_mapping file, const char *path, photo *decoded);

typedef struct pixel_area {
    int left;
    int top;
    int width;
    int height;
} pixel_area;

// Resizes an area of `whole` into `stretched`, whose size and memory the caller provides.
cli_status pixels_stretch(const picture *whole, pixel_area area, const char *path,
                          const picture *stretched);

// A folder_write_file callback. `canvas` is a `picture`.
void pixels_write_png(FILE *stream, const void *canvas);

// Every PNG that pixels_write_png writes has this text, which tells it from a user's own picture.
#define PIXELS_DRAWING_MARK "Drawn by Midge"

#endif
