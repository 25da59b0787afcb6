#include "midge/flexbuffer.h"

#include <string.h>

#include "base/type.h"
#include "numeric/real.h"

enum {
    FLEX_INT = 1,
    FLEX_UINT = 2,
    FLEX_FLOAT = 3,
    FLEX_KEY = 4,
    FLEX_STRING = 5,
    // INDIRECT_UINT and INDIRECT_FLOAT follow. The vector types come in the same order.
    FLEX_INDIRECT_INT = 6,
    FLEX_MAP = 9,
    FLEX_VECTOR = 10,
    FLEX_VECTOR_INT = 11,
    FLEX_VECTOR_KEY = 14,
    FLEX_VECTOR_INT2 = 16, // Three types each for the fixed lengths 2, 3 and 4.
    FLEX_BLOB = 25,
    FLEX_BOOL = 26,
    FLEX_VECTOR_BOOL = 36,
};

static const midge_flex absent = {{NULL, 0}, 0, 0, 0, 0};

static midge_flex value_at(midge_string buffer, int64_t slot, uint64_t width, uint8_t type) {
    const bool is_width = width == 1 || width == 2 || width == 4 || width == 8;
    if (!is_width || slot < 0 || (uint64_t)slot + width > buffer.size)
        return absent;
    return (midge_flex){buffer, (uint32_t)slot, (uint8_t)width, 1, type};
}

static midge_flex with_packed_type(midge_flex value, char packed) {
    if (!value.type)
        return absent;
    value.type = (uint8_t)packed >> 2;
    value.child_width = (uint8_t)(1 << (packed & 3));
    return value;
}

// 0 if absent.
static uint64_t slot_bits(midge_flex value) {
    uint64_t bits = 0;
    if (value.type)
        memcpy(&bits, value.buffer.bytes + value.slot, value.slot_width);
    return bits;
}

// Where a value's offset leads. Negative if that is before the buffer.
static int64_t target(midge_flex value) {
    return value.type && slot_bits(value) <= value.slot ? value.slot - (int64_t)slot_bits(value)
                                                        : -1;
}

// One of the header fields before a container's contents. Field 1 is the nearest to the contents.
static midge_flex prefix(midge_flex container, int64_t field) {
    return value_at(container.buffer, target(container) - field * container.child_width,
                    container.child_width, FLEX_UINT);
}

midge_flex midge_flex_root(midge_string buffer) {
    if (buffer.size < 3 || buffer.size > UINT32_MAX)
        return absent;
    const uint8_t width = (uint8_t)buffer.bytes[buffer.size - 1];
    return with_packed_type(value_at(buffer, (int64_t)buffer.size - 2 - width, width, FLEX_UINT),
                            buffer.bytes[buffer.size - 2]);
}

static bool has_fixed_length(midge_flex container) {
    return container.type >= FLEX_VECTOR_INT2 && container.type < FLEX_BLOB;
}

// The number of items of `item_bytes` each, or 0 if they would not fit.
static uint32_t length(midge_flex container, uint32_t item_bytes) {
    const int64_t start = target(container);
    const uint64_t count = has_fixed_length(container)
                               ? 2u + (container.type - FLEX_VECTOR_INT2 + 0u) / 3u
                               : slot_bits(prefix(container, 1));
    return start >= 0 && count <= (container.buffer.size - (uint64_t)start) / item_bytes
               ? (uint32_t)count
               : 0;
}

// The type of every item, or 0 where each has its own.
static uint8_t item_type(midge_flex container) {
    if (container.type >= FLEX_VECTOR_INT && container.type <= FLEX_VECTOR_KEY)
        return (uint8_t)(container.type - FLEX_VECTOR_INT + FLEX_INT);
    if (has_fixed_length(container))
        return (uint8_t)((container.type - FLEX_VECTOR_INT2) % 3 + FLEX_INT);
    return container.type == FLEX_VECTOR_BOOL ? FLEX_BOOL : 0;
}

uint32_t midge_flex_count(midge_flex container) {
    if (container.type == FLEX_MAP || container.type == FLEX_VECTOR)
        return length(container, container.child_width + 1u);
    return item_type(container) ? length(container, container.child_width) : 0;
}

midge_flex midge_flex_at(midge_flex container, uint32_t index) {
    const uint32_t count = midge_flex_count(container);
    if (index >= count)
        return absent;
    const int64_t start = target(container), width = container.child_width;
    const uint8_t type = item_type(container);
    const midge_flex item = value_at(container.buffer, start + index * width, container.child_width,
                                     type ? type : FLEX_UINT);
    return type ? item
                : with_packed_type(item, container.buffer.bytes[start + count * width + index]);
}

midge_flex midge_flex_find(midge_flex map, const char *key) {
    const uint32_t count = map.type == FLEX_MAP ? midge_flex_count(map) : 0;
    const int64_t keys = count ? target(prefix(map, 3)) : -1;
    const uint64_t key_width = count ? slot_bits(prefix(map, 2)) : 0;
    const size_t size = strlen(key) + 1;
    for (uint32_t i = 0; keys >= 0 && key_width <= sizeof(uint64_t) && i < count; i++) {
        const int64_t text =
            target(value_at(map.buffer, keys + i * (int64_t)key_width, key_width, FLEX_KEY));
        if (text >= 0 && size <= map.buffer.size - (size_t)text &&
            !memcmp(map.buffer.bytes + text, key, size))
            return midge_flex_at(map, i);
    }
    return absent;
}

// Follows an indirect number to its value. Any other value is returned unchanged.
static midge_flex direct(midge_flex value) {
    if (value.type < FLEX_INDIRECT_INT || value.type >= FLEX_MAP)
        return value;
    return value_at(value.buffer, target(value), value.child_width,
                    (uint8_t)(value.type - FLEX_INDIRECT_INT + FLEX_INT));
}

static bool read_whole(midge_flex value, int64_t *integer) {
    const uint64_t bits = slot_bits(value);
    if (value.type == FLEX_INT) {
        const uint64_t sign = (uint64_t)1 << (8 * value.slot_width - 1);
        *integer = (int64_t)((bits ^ sign) - sign);
    } else if (value.type == FLEX_UINT || value.type == FLEX_BOOL) {
        *integer = (int64_t)MIDGE_MIN(bits, INT64_MAX);
    } else {
        return false;
    }
    return true;
}

bool midge_flex_real(midge_flex value, double *real) {
    value = direct(value);
    int64_t integer;
    if (read_whole(value, &integer))
        *real = (double)integer;
    else if (value.type == FLEX_FLOAT && value.slot_width >= sizeof(float))
        *real = midge_load_real(value.slot_width == sizeof(float) ? MIDGE_FLOAT32 : MIDGE_FLOAT64,
                                value.buffer.bytes + value.slot, 0);
    else
        return false;
    return true;
}

bool midge_flex_integer(midge_flex value, int64_t *integer) {
    double real;
    if (read_whole(direct(value), integer))
        return true;
    if (!midge_flex_real(value, &real))
        return false;
    *integer = real > -0x1p63 && real < 0x1p63 ? (int64_t)real : (real < 0 ? INT64_MIN : INT64_MAX);
    return true;
}

midge_string midge_flex_bytes(midge_flex value) {
    if ((value.type != FLEX_STRING && value.type != FLEX_BLOB) || !prefix(value, 1).type)
        return absent.buffer;
    return (midge_string){value.buffer.bytes + target(value), length(value, 1)};
}
