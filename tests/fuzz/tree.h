// A .tflite file taken apart by its schema, so that any part can change.

#ifndef MIDGE_TESTS_FUZZ_TREE_H
#define MIDGE_TESTS_FUZZ_TREE_H

#include "base/memory.h"
#include "format/tflite.h"

typedef struct part {
    midge_field_layout layout; // A scalar is a vector of one. A union is the table that it holds.
    uint32_t count;            // Of items, or of a table's slots.
    const uint8_t *items;
    struct part **children; // Of a table, where they may be NULL, or of a vector of tables.
} part;

// Parts are temporary in `memory`. These abort if it runs out.

// NULL unless the file's structure is whole.
part *tree_read(midge_memory *memory, const uint8_t *bytes, size_t size);

// Returns the size, or 0 if it does not fit.
size_t tree_write(midge_memory *memory, const part *root, uint8_t *bytes, size_t max_size);

// A part without fields or items, or a scalar of 0.
part *part_make(midge_memory *memory, midge_field_layout layout);

// It shares the items, which are never changed in place.
part *part_copy(midge_memory *memory, const part *source);

midge_field_layout slot_layout(const part *table, uint32_t slot);

// A field that is not a union, which is added if it is absent.
part *part_field(midge_memory *memory, part *table, midge_field field);

// Gives a vector new items, which repeat the old, and returns them to be changed.
uint8_t *part_resize(midge_memory *memory, part *vector, uint32_t count);

int64_t part_item(const part *vector, uint32_t index); // 0 past the end.

// The vector grows if it has to.
void part_set_item(midge_memory *memory, part *vector, uint32_t index, int64_t value);

// Returns its index.
uint32_t part_append(midge_memory *memory, part *tables, part *table);

#endif
