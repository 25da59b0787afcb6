// Turning NumPy's files into the elements of a model's input.

#ifndef MIDGE_CLI_INPUT_ARRAY_H
#define MIDGE_CLI_INPUT_ARRAY_H

#include "input/port.h"
#include "os/os.h"
#include "status.h"

// These set the shape, bytes and data of `array`, which starts as the input's tensor. The caller
// frees the data, even on failure.
cli_status array_read_npy(midge_mapping file, const char *path, midge_tensor *array);
cli_status array_read_npz(midge_mapping file, const char *path, const input_port *port,
                          midge_tensor *array);

#endif
