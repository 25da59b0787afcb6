// What GraphicsMagick 1.3.40 leaves undone when it decodes a file:
//
// - It does not check a PNG's checksums, and misses the transparent colour of an 8-bit RGB one.
// - It finds no orientation in a PNG or a WebP.
// - It only warns of a broken JPEG.
// - It takes the unused byte of a 32-bit BMP for alpha, and makes a 16-bit one too dark.

#ifndef MIDGE_CLI_INPUT_IMAGE_FIXES_H
#define MIDGE_CLI_INPUT_IMAGE_FIXES_H

#include <magick/api.h>

#include "os/os.h"
#include "status.h"

// Chunks of a PNG. Each is empty if the file lacks it.
typedef struct png_chunks {
    midge_mapping exif;
    midge_mapping transparency;
} png_chunks;

// Checks a PNG's checksums, and points to those chunks.
cli_status image_check_png(midge_mapping file, const char *path, png_chunks *found);

// Refuses or corrects the image that was decoded from `file`. `problem` has the decoder's warning.
cli_status image_fix(midge_mapping file, const char *path, const png_chunks *png,
                     const ExceptionInfo *problem, Image *image);

#endif
