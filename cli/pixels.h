// Decoding and stretching an image file, through stb. `path` is for messages.

#ifndef MIDGE_CLI_PIXELS_H
#define MIDGE_CLI_PIXELS_H

#include "os/os.h"
#include "status.h"

// Reads only the header, and refuses an image that is past the limit.
cli_status pixels_measure(midge_mapping file, const char *path, int *width, int *height);

// Fills `pixels` with a measured image at the size given, as grey (1 channel) or RGB (3).
cli_status pixels_decode(midge_mapping file, const char *path, int width, int height, int channels,
                         uint8_t *pixels);

#endif
