// A model in memory whose buffers are those of another model.
//
// A .tflite buffer may lie outside the FlatBuffer, at a 64-bit offset from the model's start. Here
// that offset is the distance to the other model's data, which wraps around if that lies below.

#ifndef MIDGE_FORMAT_RELOCATE_H
#define MIDGE_FORMAT_RELOCATE_H

#include "format/flat_writer.h"
#include "format/tflite.h"

// Writes a table for each buffer of `file`, and at least the empty buffer 0. The new model does not
// have its place yet, so each holds an address instead of an offset.
midge_flat_list midge_write_buffer_addresses(midge_flat_writer *out, midge_file file);

// Takes such a model once it has its place. Turns the addresses into offsets, and checks it.
midge_status midge_read_relocated(uint8_t *bytes, size_t size, midge_file *file,
                                  midge_error *error);

#endif
