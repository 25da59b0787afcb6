// Decodes TFLite Micro's compressed constants. Each consists of a bit stream and a table. Bits are
// read from the most significant end of each byte.

#ifndef MIDGE_STEPS_COMPRESSION_DECODE_H
#define MIDGE_STEPS_COMPRESSION_DECODE_H

#include "steps/step.h"

// The values of this enum are the method numbers in the file.
typedef enum midge_decode_method {
    // Each element is an index of `width` bits into its channel's `stride` values in the table.
    MIDGE_DECODE_LOOKUP,
    // The table is a tree of subtables, and the root is indexed by `width` bits. Each entry has
    // `stride` bytes. From its top bit down, it holds a leaf flag, a 4-bit length and a value.
    MIDGE_DECODE_HUFFMAN,
    // Each element is one bit: 1 means the table's next value, and 0 means the zero point.
    MIDGE_DECODE_PRUNED,
} midge_decode_method;

typedef struct midge_decode_params {
    uint32_t stream_bytes;
    uint32_t table_bytes;
    uint32_t count;            // The number of output elements.
    uint32_t channels;         // At least 1.
    uint32_t channel_run;      // How many consecutive elements belong to one channel.
    uint32_t zero_point_count; // 0, 1 or `channels`.
    uint8_t method;
    uint8_t type; // The output's midge_type.
    uint8_t width;
    uint8_t stride;
} midge_decode_params;

// None of these pointers needs to be aligned.
typedef struct midge_decode_sources {
    const uint8_t *stream;
    const uint8_t *table;
    const void *zero_points; // int64.
} midge_decode_sources;

// Returns false if the stream or the table ends too soon. If `output` is NULL, it only checks.
bool midge_decode(const midge_decode_params *params, midge_decode_sources sources, void *output);

// Operands: the three sources, which have been checked, and the output.
extern const midge_step_kind midge_step_decode;

#endif
