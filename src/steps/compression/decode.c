#include "steps/compression/decode.h"

#include <string.h>

#include "base/type.h"

typedef struct {
    const midge_decode_params *params;
    midge_decode_sources sources;
    uint8_t *output;
    uint32_t size;     // Bytes per element.
    uint64_t position; // Bits read from the stream so far.
    size_t values_used;
} decoder;

// Returns the next `width` bits (at most 16) without consuming them. Bits past the end are zeros.
static uint32_t peek_bits(const decoder *self, uint32_t width) {
    const uint64_t first = self->position / 8;
    uint32_t bits = 0;
    for (uint64_t byte = first; byte < first + 3; byte++)
        bits = bits << 8 | (byte < self->params->stream_bytes ? self->sources.stream[byte] : 0u);
    return bits >> (24 - self->position % 8 - width) & ((1u << width) - 1);
}

static bool skip(decoder *self, uint32_t width) {
    self->position += width;
    return self->position <= (uint64_t)self->params->stream_bytes * 8;
}

static size_t decoded_channel(const decoder *self, size_t element) {
    return element / self->params->channel_run % self->params->channels;
}

static bool copy_value(const decoder *self, size_t element, uint64_t value) {
    if ((value + 1) * self->size > self->params->table_bytes)
        return false;
    if (self->output)
        memcpy(self->output + element * self->size, self->sources.table + value * self->size,
               self->size);
    return true;
}

static bool store_decoded(const decoder *self, size_t element, int64_t value) {
    if (self->output)
        midge_store_integer(self->params->type, self->output, element, value);
    return true;
}

static bool look_up_element(decoder *self, size_t element) {
    const uint64_t first = (uint64_t)decoded_channel(self, element) * self->params->stride;
    const uint32_t choice = peek_bits(self, self->params->width);
    return skip(self, self->params->width) && copy_value(self, element, first + choice);
}

static bool unprune(decoder *self, size_t element) {
    const bool is_kept = peek_bits(self, 1);
    if (!skip(self, 1))
        return false;
    if (is_kept)
        return copy_value(self, element, self->values_used++);
    const uint32_t count = self->params->zero_point_count;
    const size_t channel = count > 1 ? decoded_channel(self, element) : 0;
    return store_decoded(self, element,
                         count ? midge_load_integer(MIDGE_INT64, self->sources.zero_points, channel)
                               : 0);
}

// Decodes one Huffman code. In a leaf, the length says how many of the bits just peeked belong to
// the code. In any other entry, the value is the distance to the next subtable, and length + 1 bits
// index that subtable.
static bool follow_code(decoder *self, size_t element) {
    const uint32_t entry_bytes = self->params->stride;
    const midge_type entry_type = entry_bytes == sizeof(uint16_t) ? MIDGE_UINT16 : MIDGE_UINT32;
    const uint32_t value_bits = entry_bytes * 8 - 5;
    uint64_t place = 0;
    for (uint32_t width = self->params->width;;) {
        place += peek_bits(self, width);
        if ((place + 1) * entry_bytes > self->params->table_bytes)
            return false;
        const uint32_t entry =
            (uint32_t)midge_load_integer(entry_type, self->sources.table, (size_t)place);
        const uint32_t value = entry & ((1u << value_bits) - 1);
        const uint32_t length = entry >> value_bits & 0xF;
        if (entry >> (value_bits + 4))
            return skip(self, MIDGE_MIN(length, width)) && store_decoded(self, element, value);
        if (!skip(self, width))
            return false;
        place += value;
        width = length + 1;
    }
}

bool midge_decode(const midge_decode_params *params, midge_decode_sources sources, void *output) {
    static bool (*const methods[])(decoder *, size_t) = {
        [MIDGE_DECODE_LOOKUP] = look_up_element,
        [MIDGE_DECODE_HUFFMAN] = follow_code,
        [MIDGE_DECODE_PRUNED] = unprune,
    };
    decoder self = {params, sources, output, .size = midge_type_size(params->type)};
    for (size_t element = 0; element < params->count; element++) {
        const uint64_t start = self.position;
        if (!methods[params->method](&self, element))
            return false;
        // A code of 0 bits would repeat for all remaining elements, so checking can stop here.
        // Otherwise a tiny stream could take very long to check.
        if (!output && self.position == start)
            break;
    }
    return true;
}

static midge_status run_decode(const midge_call *call) {
    const midge_decode_sources sources = {midge_call_operand(call, 0), midge_call_operand(call, 1),
                                          midge_call_operand(call, 2)};
    midge_decode(call->params, sources, midge_call_operand(call, 3));
    return MIDGE_OK;
}

const midge_step_kind midge_step_decode = {.run = run_decode, .name = "decode", .operand_count = 4};
