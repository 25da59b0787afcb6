// The sections of a .task file, which is a zip archive without compression. A zip library would
// hide where each entry is in the file, and that is all that this needs to know.

#include <stdlib.h>
#include <string.h>

#include "container.h"

// The sizes of the archive's records, without their variable parts.
enum { END_BYTES = 22, LOCATOR_BYTES = 20, END64_BYTES = 56, ENTRY_BYTES = 46, LOCAL_BYTES = 30 };
// The end of the file that is searched. It must hold the directory and any comment.
enum { TAIL_BYTES = 128 << 10 };

typedef struct {
    const uint8_t *entries;
    size_t size;
    uint64_t shift; // What to add to the archive's offsets, since other bytes may come before it.
} directory;

static midge_status damaged_archive(midge_error *error) {
    return LM_DAMAGED(error, "the zip archive is cut short, or its directory is damaged");
}

static midge_status find_directory(const uint8_t *tail, size_t tail_size, uint64_t tail_offset,
                                   directory *found, midge_error *error) {
    if (tail_size < END_BYTES)
        return damaged_archive(error);
    size_t end = tail_size - END_BYTES;
    while (memcmp(tail + end, "PK\5\6", 4) != 0) {
        if (end-- == 0)
            return damaged_archive(error);
    }
    uint64_t size = midge_lm_load(tail + end + 12, 4), offset = midge_lm_load(tail + end + 16, 4);
    // An archive over 2 or 4 GiB has these in a ZIP64 record.
    if (end >= END64_BYTES + LOCATOR_BYTES && !memcmp(tail + end - LOCATOR_BYTES, "PK\6\7", 4)) {
        end -= END64_BYTES + LOCATOR_BYTES;
        size = midge_lm_load(tail + end + 40, 8);
        offset = midge_lm_load(tail + end + 48, 8);
    }
    if (size > end || offset > tail_offset + end - size)
        return damaged_archive(error);
    *found = (directory){tail + end - size, (size_t)size, tail_offset + end - size - offset};
    return MIDGE_OK;
}

// Replaces each number that did not fit in 32 bits with the next one of the ZIP64 extra field.
static void read_large_numbers(const uint8_t *extra, size_t size, uint64_t numbers[3]) {
    for (size_t at = 0; at + 4 <= size; at += 4 + (size_t)midge_lm_load(extra + at + 2, 2)) {
        if (midge_lm_load(extra + at, 2) != 1)
            continue;
        for (size_t i = 0, next = at + 4; i < 3 && next + 8 <= size; i++) {
            if (numbers[i] == UINT32_MAX) {
                numbers[i] = midge_lm_load(extra + next, 8);
                next += 8;
            }
        }
    }
}

static lm_part task_part_named(midge_string name) {
    if (name.size == 8 && !memcmp(name.bytes, "METADATA", 8))
        return LM_METADATA;
    if (name.size == 15 && !memcmp(name.bytes, "TOKENIZER_MODEL", 15))
        return LM_SENTENCEPIECE;
    return midge_lm_model_named(name);
}

static midge_status add_entry(lm_container *container, const uint8_t *entry, uint64_t shift,
                              midge_error *error) {
    const midge_string name = {(const char *)entry + ENTRY_BYTES,
                               (size_t)midge_lm_load(entry + 28, 2)};
    const lm_part part = task_part_named(name);
    if (part != LM_UNUSED_PART && (midge_lm_load(entry + 10, 2) != 0 || entry[8] & 1))
        return LM_UNSUPPORTED(error, "%.*s is compressed or encrypted: store it as it is",
                              (int)name.size, name.bytes);
    enum { FULL_SIZE, STORED_SIZE, OFFSET };
    uint64_t numbers[] = {midge_lm_load(entry + 24, 4), midge_lm_load(entry + 20, 4),
                          midge_lm_load(entry + 42, 4)};
    read_large_numbers(entry + ENTRY_BYTES + name.size, (size_t)midge_lm_load(entry + 30, 2),
                       numbers);
    uint8_t local[LOCAL_BYTES];
    const uint64_t start = shift + numbers[OFFSET];
    LM_TRY(midge_lm_read(container, "an entry's header", start, sizeof local, local, error));
    if (memcmp(local, "PK\3\4", 4) != 0)
        return damaged_archive(error);
    const uint64_t data =
        start + LOCAL_BYTES + midge_lm_load(local + 26, 2) + midge_lm_load(local + 28, 2);
    return midge_lm_add_section(container, part, name, data, numbers[STORED_SIZE], error);
}

static midge_status add_entries(lm_container *container, uint8_t *tail, size_t tail_size,
                                midge_error *error) {
    const uint64_t tail_offset = container->size - tail_size;
    directory found;
    LM_TRY(midge_lm_read(container, "the directory", tail_offset, tail_size, tail, error));
    LM_TRY(find_directory(tail, tail_size, tail_offset, &found, error));
    for (size_t at = 0; at < found.size;) {
        const uint8_t *entry = found.entries + at;
        if (found.size - at < ENTRY_BYTES || memcmp(entry, "PK\1\2", 4) != 0)
            return damaged_archive(error);
        // A name, an extra field and a comment follow.
        at += ENTRY_BYTES + (size_t)(midge_lm_load(entry + 28, 2) + midge_lm_load(entry + 30, 2) +
                                     midge_lm_load(entry + 32, 2));
        if (at > found.size)
            return damaged_archive(error);
        LM_TRY(add_entry(container, entry, found.shift, error));
    }
    return MIDGE_OK;
}

midge_status midge_lm_list_task(lm_container *container, midge_error *error) {
    const size_t size = (size_t)LM_MIN(container->size, TAIL_BYTES);
    uint8_t *tail = malloc(size);
    const midge_status status =
        tail ? add_entries(container, tail, size, error) : LM_NO_MEMORY(error);
    free(tail);
    return status;
}
