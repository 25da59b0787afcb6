// A builtin's options, between a file's tables and the structs of builtin_op_data.h.

#ifndef MIDGE_COMPAT_HOST_BUILTIN_DATA_H
#define MIDGE_COMPAT_HOST_BUILTIN_DATA_H

#include "format/tflite_writer.h"

enum { TFLITE_MOST_OPTIONS = 8 };

// Whether the struct has all of an operator's options, or it has none.
bool tflite_knows_options(int32_t code);

// Makes the struct, to be freed, or NULL if the operator has none. Returns false if there is no
// memory, or the options do not fit it.
bool tflite_read_options(int32_t code, const midge_file_node *node, void **builtin_data);

// The other way. Returns how many values it has filled.
size_t tflite_write_options(midge_flat_writer *flat, int32_t code, const void *builtin_data,
                            midge_flat_value values[TFLITE_MOST_OPTIONS]);

#endif
