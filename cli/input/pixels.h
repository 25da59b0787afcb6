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
    bool was_turned;      // Or mirrored, as its EXIF data asks.
    bool was_transparent; // In part. It has been laid on white.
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

// Fills `stretched`, which has its size and its memory.
cli_status pixels_stretch(const picture *whole, const char *path, const picture *stretched);

// Takes a picture, for folder_write_file.
void pixels_write_png(FILE *stream, const void *canvas);

#endif
