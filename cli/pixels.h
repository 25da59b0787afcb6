// Decoding and stretching an image file, through stb and libexif. `path` is for messages.

#ifndef MIDGE_CLI_PIXELS_H
#define MIDGE_CLI_PIXELS_H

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

cli_status pixels_decode(midge_mapping file, const char *path, photo *decoded);

// Fills `stretched`, which has its size and its memory.
cli_status pixels_stretch(const picture *whole, const char *path, const picture *stretched);

#endif
