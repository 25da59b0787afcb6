// Raw parts of a .tflite file, shared by its checker and its accessors. Private to format/.

#ifndef MIDGE_FORMAT_TFLITE_PARTS_H
#define MIDGE_FORMAT_TFLITE_PARTS_H

#include "format/tflite.h"

// Bytes of the file, counted from its start.
typedef struct midge_extent {
    uint64_t offset;
    uint64_t size;
} midge_extent;

midge_extent midge_file_buffer(midge_file file, uint32_t index);

// Bytes beyond the FlatBuffer, which a table names with a pair of fields.
midge_extent midge_file_outer_extent(midge_table table, midge_field offset, midge_field size);

// The rank may be past the limit, in which case only the first extents are filled.
midge_shape midge_file_shape(midge_vector dims);

#endif
