// NumPy's .npy files: versions 1 to 3, in either byte order and either axis order.

#ifndef MIDGE_CLI_INPUT_NPY_H
#define MIDGE_CLI_INPUT_NPY_H

#include <stdio.h>

#include "os/os.h"
#include "status.h"

bool npy_has_magic(midge_mapping file);

// `file` must have passed npy_has_magic, and `path` is for messages. Sets the type, shape, bytes
// and data of `array`. The data is row-major and little-endian, and the caller frees it.
cli_status npy_read(midge_mapping file, const char *path, midge_tensor *array);

bool npy_has_type(midge_type type);

// The tensor's type must pass npy_has_type. The caller checks the stream for errors.
void npy_write(FILE *stream, const midge_tensor *tensor);

#endif
