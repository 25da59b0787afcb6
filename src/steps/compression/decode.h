// Decoding TFLite Micro's compressed constants. Each is a stream of bits, the highest of a byte
// first, and a table.

#ifndef MIDGE_STEPS_COMPRESSION_DECODE_H
#define MIDGE_STEPS_COMPRESSION_DECODE_H

#include "steps/step.h"

// The numbers are those in the file.
typedef enum midge_decode_method {
    // `width` bits for each element choose from its channel's `stride` values in the table.
    MIDGE_DECODE_LOOKUP,
    // The table is a tree of smaller ones, the first of which `width` bits index. An entry has
    // `stride` bytes: from the top a flag for a leaf, four bits of length, and a value.
    MIDGE_DECODE_HUFFMAN,
    // A bit for each element takes the table's next value if set, and otherwise the zero point.
    MIDGE_DECODE_PRUNED,
} midge_decode_method;

typedef struct midge_decode_params {
    uint32_t stream_bytes;
    uint32_t table_bytes;
    uint32_t count;            // Of the output's elements.
    uint32_t channels;         // At least 1.
    uint32_t channel_run;      // How many elements in a row are of one channel.
    uint32_t zero_point_count; // 0, 1 or `channels`.
    uint8_t method;
    uint8_t type; // The output's midge_type.
    uint8_t width;
    uint8_t stride;
} midge_decode_params;

// All may lie at any address.
typedef struct midge_decode_sources {
    const uint8_t *stream;
    const uint8_t *table;
    const void *zero_points; // int64.
} midge_decode_sources;

// Returns false if the stream or the table ends too soon. Without an output, it only checks that.
bool midge_decode(const midge_decode_params *params, midge_decode_sources sources, void *output);

// Operands: the three sources, which have been checked, and the output.
extern const midge_step_kind midge_step_decode;

#endif
