#include "input/sound_tail.h"

#include <ctype.h>
#include <string.h>

enum { NAME_BYTES = 4, CHUNK_HEADER = 8, MOST_PADDING = 4096 };

static bool starts_with(const uint8_t *bytes, const char *text) {
    return !memcmp(bytes, text, strlen(text));
}

static bool is_padding(input_source *source, uint64_t offset) {
    static const uint8_t zeros[MOST_PADDING];
    uint8_t bytes[MOST_PADDING];
    return !memcmp(bytes, zeros, source_read(source, offset, bytes, sizeof bytes));
}

// The header is "ID3", two bytes of version, flags, and a length with 7 bits in each byte.
uint64_t sound_tag_bytes(input_source *source, uint64_t offset) {
    enum { HEADER = 10, VERSION_AT = 3, FLAGS_AT = 5, LENGTH_AT = 6, HAS_FOOTER = 0x10 };
    uint8_t head[HEADER] = {0};
    source_read(source, offset, head, sizeof head);
    if (!starts_with(head, "ID3") || isprint(head[VERSION_AT]))
        return 0;
    uint64_t length = 0;
    for (int i = LENGTH_AT; i < HEADER; i++)
        length = length << 7 | (head[i] & 0x7Fu);
    return HEADER + length + (head[FLAGS_AT] & HAS_FOOTER ? HEADER : 0);
}

// The size of the chunk that `head` starts, or 0. A chunk has a name in ASCII, and then its length.
static uint64_t chunk_bytes(const uint8_t head[CHUNK_HEADER], bool is_big_endian) {
    enum { MOST_METADATA = 1 << 24 };
    uint64_t length = 0;
    for (int i = 0; i < NAME_BYTES; i++) {
        if (!isprint(head[i]))
            return 0;
        length = length << 8 | head[is_big_endian ? NAME_BYTES + i : CHUNK_HEADER - 1 - i];
    }
    return length > MOST_METADATA ? 0 : CHUNK_HEADER + length;
}

sound_tail sound_tail_find(input_source *source, uint64_t offset, bool is_big_endian) {
    for (bool has_metadata = false;; has_metadata = true) {
        uint8_t head[CHUNK_HEADER] = {0};
        if (source_read(source, offset, head, 1) && head[0] == 0)
            offset++; // A zero follows a chunk whose length is odd.
        source_read(source, offset, head, sizeof head);
        const bool is_long = source_reaches(source, offset + MOST_PADDING);
        if (starts_with(head, "RIFF") || starts_with(head, "FORM"))
            return TAIL_SECOND_FILE;
        // These tags do not start with their length, and a LIST's is often wrong.
        if (starts_with(head, "APETAGEX") || starts_with(head, "LYRICS") ||
            (!is_long && (starts_with(head, "TAG") || starts_with(head, "LIST"))))
            return TAIL_METADATA;
        const uint64_t size = sound_tag_bytes(source, offset) + chunk_bytes(head, is_big_endian);
        if (size && source_reaches(source, offset + size))
            offset += size;
        else if (is_long)
            return has_metadata ? TAIL_SECOND_FILE : TAIL_OTHER_BYTES;
        else
            return has_metadata || is_padding(source, offset) ? TAIL_METADATA : TAIL_OTHER_BYTES;
    }
}
