// Reading FlexBuffers, the usual form of a custom operator's options. Every access is checked, and
// whatever is missing, damaged or of another type reads as absent.

#ifndef MIDGE_FLEXBUFFER_H
#define MIDGE_FLEXBUFFER_H

#include "midge/midge.h"

#ifdef __cplusplus
extern "C" {
#endif

// A value in a buffer. Only `type` is for callers to read.
typedef struct midge_flex {
    midge_string buffer;
    uint32_t slot; // Where the value is, or the offset back to it.
    uint8_t slot_width;
    uint8_t child_width; // The width of the values that the offset leads to.
    uint8_t type;        // As the format numbers the types. 0 if absent.
} midge_flex;

MIDGE_API midge_flex midge_flex_root(midge_string buffer);

// The number of values in a vector or map.
MIDGE_API uint32_t midge_flex_count(midge_flex container);

// A map's values are in the order of their keys.
MIDGE_API midge_flex midge_flex_at(midge_flex container, uint32_t index);

MIDGE_API midge_flex midge_flex_find(midge_flex map, const char *key);

// Read any number or bool as an integer or a double, saturating. Both return false for any other
// value.
MIDGE_API bool midge_flex_integer(midge_flex value, int64_t *integer);
MIDGE_API bool midge_flex_real(midge_flex value, double *real);

// The bytes of a string or blob.
MIDGE_API midge_string midge_flex_bytes(midge_flex value);

#ifdef __cplusplus
}
#endif

#endif
