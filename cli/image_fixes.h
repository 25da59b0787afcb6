// What GraphicsMagick 1.3.40 leaves undone when it decodes a file. It does not check a PNG's
// checksums, finds no orientation in a PNG or a WebP, only warns of a broken JPEG, and takes the
// unused byte of a 32-bit BMP for alpha.

#ifndef MIDGE_CLI_IMAGE_FIXES_H
#define MIDGE_CLI_IMAGE_FIXES_H

#include <magick/api.h>

#include "os/os.h"
#include "status.h"

// Checks a PNG's checksums, and points `exif` to its EXIF data if it has any.
cli_status image_check_png(midge_mapping file, const char *path, midge_mapping *exif);

// Refuses or corrects the image that was decoded from `file`. `problem` has the decoder's warning.
cli_status image_fix(midge_mapping file, const char *path, midge_mapping png_exif,
                     const ExceptionInfo *problem, Image *image);

#endif
