// Converts a builtin operator's options between the file's tables and the structs of
// builtin_op_data.h.

#ifndef MIDGE_COMPAT_HOST_BUILTIN_DATA_H
#define MIDGE_COMPAT_HOST_BUILTIN_DATA_H

#include "format/tflite_writer.h"

enum { TFLITE_MOST_OPTIONS = 8 };

// Returns true if all of an operator's options can be converted, or if it has no options.
bool tflite_knows_options(int32_t code);

// Allocates and fills the node's options struct, which the caller frees. `*builtin_data` is NULL if
// the operator has no struct. Returns false if out of memory, or if the options do not fit.
bool tflite_read_options(int32_t code, const midge_file_node *node, void **builtin_data);

// Converts an options struct to the values of a table in the file. Returns the number of values.
size_t tflite_write_options(midge_flat_writer *flat, int32_t code, const void *builtin_data,
                            midge_flat_value values[TFLITE_MOST_OPTIONS]);

#endif
