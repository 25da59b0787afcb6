// Writing FlatBuffers into a buffer of a fixed size. It fills from the end, so whatever a table
// refers to is written first.

#ifndef MIDGE_FORMAT_FLAT_WRITER_H
#define MIDGE_FORMAT_FLAT_WRITER_H

#include "format/flatbuffer.h"

enum { MIDGE_FLAT_ALIGNMENT = 16 };

// A reference to something already written: its distance from the end of the buffer. 0 means none.
typedef uint32_t midge_flat_ref;

// Once a writer is full, its functions write nothing more and return 0.
typedef struct midge_flat_writer {
    uint8_t *end; // Aligned to MIDGE_FLAT_ALIGNMENT.
    uint32_t room;
    uint32_t used;
    bool is_full;
} midge_flat_writer;

typedef struct midge_flat_value {
    midge_field field;
    int64_t bits; // An integer, the bits of a float, or a midge_flat_ref.
} midge_flat_value;

midge_flat_value midge_flat_float(midge_field field, float value);

// Writes a vector. If `items` is NULL, the items are zeros for the caller to replace. A vector of
// bytes is aligned for any type.
midge_flat_ref midge_flat_vector(midge_flat_writer *out, const void *items, size_t count,
                                 size_t item_size);

static inline uint8_t *midge_flat_items(const midge_flat_writer *out, midge_flat_ref vector) {
    return out->end - vector + sizeof(uint32_t);
}

// Makes item `index` of a vector of 4-byte items refer to `table`.
void midge_flat_link(const midge_flat_writer *out, midge_flat_ref vector, uint32_t index,
                     midge_flat_ref table);

// Collects tables for a vector whose length is not known in advance. Start with a zeroed list.
typedef struct midge_flat_list {
    midge_flat_ref last_link;
    uint32_t count;
} midge_flat_list;

void midge_flat_append(midge_flat_writer *out, midge_flat_list *list, midge_flat_ref table);
midge_flat_ref midge_flat_end_list(midge_flat_writer *out, midge_flat_list list);

// One of a list's tables. It is 0 if the list is too short, or the writer has run out of room.
midge_flat_ref midge_flat_item(const midge_flat_writer *out, midge_flat_list list, uint32_t index);

midge_flat_ref midge_flat_string(midge_flat_writer *out, const char *text); // 0 for NULL.

// The values are fields of one table, each at most once. A reference of 0 is left out.
midge_flat_ref midge_flat_table(midge_flat_writer *out, const midge_flat_value *values,
                                size_t count);

// Returns where the file starts, or NULL if it did not fit. `identifier` has 4 characters.
const uint8_t *midge_flat_finish(midge_flat_writer *out, midge_flat_ref root,
                                 const char *identifier);

// The tag that says that a union holds `table`, or 0 if it cannot.
uint8_t midge_union_tag(const midge_schema *schema, uint32_t union_number, uint32_t table);

#endif
