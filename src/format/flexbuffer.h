// Reading FlexBuffers, the usual form of a custom operator's options. Every access is checked, and
// whatever is missing, damaged or of another type reads as absent.

#ifndef MIDGE_FORMAT_FLEXBUFFER_H
#define MIDGE_FORMAT_FLEXBUFFER_H

#include "format/flatbuffer.h"

typedef struct midge_flex {
    midge_vector buffer;
    uint32_t slot; // Where the value is, or the offset back to it.
    uint8_t slot_width;
    uint8_t child_width; // The width of the values that the offset leads to.
    uint8_t type;        // 0 if absent.
} midge_flex;

midge_flex midge_flex_root(midge_vector buffer);

// The number of values in a vector or map.
uint32_t midge_flex_count(midge_flex container);

// A map's values are in the order of their keys.
midge_flex midge_flex_at(midge_flex container, uint32_t index);

midge_flex midge_flex_find(midge_flex map, const char *key);

// Read any number or bool as an integer or a double, saturating. Both return false for any other
// value.
bool midge_flex_integer(midge_flex value, int64_t *integer);
bool midge_flex_real(midge_flex value, double *real);

// The bytes of a string or blob.
midge_vector midge_flex_bytes(midge_flex value);

#endif
