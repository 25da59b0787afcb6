// Reading FlatBuffers, at any address. midge_flatbuffer_verify checks every offset once against a
// schema; after that the accessors need no checks.

#ifndef MIDGE_FORMAT_FLATBUFFER_H
#define MIDGE_FORMAT_FLATBUFFER_H

#include <string.h>

#include "base/common.h"
#include "midge/midge.h"

// Schemas -----------------------------------------------------------------------------------------

// A field packed into one constant: its table's number, its slot in that table and, for a scalar,
// its type and default.
typedef int32_t midge_field;

#define MIDGE_FIELD(table, slot, type, initial)                                                    \
    ((table) << 21 | (slot) << 13 | (type) << 8 | ((initial)&0xFF))

static inline uint32_t midge_field_table(midge_field field) {
    return (uint32_t)field >> 21;
}

static inline uint32_t midge_field_slot(midge_field field) {
    return (uint32_t)field >> 13 & 0xFF;
}

// MIDGE_TYPE_NONE unless it is a scalar.
static inline midge_type midge_field_type(midge_field field) {
    return (midge_type)(field >> 8 & 0x1F);
}

static inline int32_t midge_field_default(midge_field field) {
    return (field & 0x7F) - (field & 0x80);
}

typedef struct midge_named_field {
    const char *table;
    const char *name;
    midge_field field;
    uint8_t item_type; // Of a vector, or MIDGE_STRING for a string. MIDGE_TYPE_NONE for a scalar.
} midge_named_field;

enum midge_layout_kind {
    MIDGE_LAYOUT_UNUSED,
    MIDGE_LAYOUT_SCALAR, // The detail is its size.
    MIDGE_LAYOUT_VECTOR, // The detail is an element's size.
    MIDGE_LAYOUT_STRING,
    MIDGE_LAYOUT_TABLE,  // The detail is the table's number.
    MIDGE_LAYOUT_TABLES, // A vector of tables. The detail is the table's number.
    MIDGE_LAYOUT_UNION,  // The detail is the union's number. Its tag is the field before.
};

typedef struct midge_field_layout {
    uint8_t kind;
    uint8_t detail;
} midge_field_layout;

// No table may contain itself, however indirectly: that is what bounds the verifier's recursion.
typedef struct midge_schema {
    // Table t has the fields from table_starts[t] up to table_starts[t + 1].
    const midge_field_layout *fields;
    const uint16_t *table_starts;
    // The table number for each tag of a union, from tag 1 on. Union u starts at union_starts[u].
    const uint8_t *union_members;
    const uint16_t *union_starts;
} midge_schema;

// Takes time in proportion to `size`, however the file's parts are shared.
midge_status midge_flatbuffer_verify(const uint8_t *bytes, size_t size, const midge_schema *schema,
                                     uint32_t root_table, midge_error *error);

// Accessors ---------------------------------------------------------------------------------------

// An absent table has a NULL start, and reads as one whose fields are all absent.
typedef struct midge_table {
    const uint8_t *start;
} midge_table;

// An absent vector has NULL items.
typedef struct midge_vector {
    const uint8_t *items;
    uint32_t count;
} midge_vector;

static MIDGE_ALWAYS_INLINE uint32_t midge_flat_u16(const uint8_t *at) {
    uint16_t value;
    memcpy(&value, at, sizeof value);
    return value;
}

static MIDGE_ALWAYS_INLINE uint32_t midge_flat_u32(const uint8_t *at) {
    uint32_t value;
    memcpy(&value, at, sizeof value);
    return value;
}

// A table starts with the distance back to its vtable, which holds its own size, the table's size,
// and then where each field lies in the table. Returns 0 for an absent field.
static MIDGE_ALWAYS_INLINE uint32_t midge_slot_offset(const uint8_t *table, uint32_t slot) {
    const uint8_t *vtable = table - (int32_t)midge_flat_u32(table);
    const uint32_t entry = 4 + 2 * slot;
    return entry + 2 <= midge_flat_u16(vtable) ? midge_flat_u16(vtable + entry) : 0;
}

// The next two are for the few fields that planning reads thousands of times. Their table must not
// be absent.

// Like midge_table_field.
static MIDGE_ALWAYS_INLINE const uint8_t *midge_inline_field(midge_table table, midge_field field) {
    const uint32_t offset = midge_slot_offset(table.start, midge_field_slot(field));
    return offset ? table.start + offset : NULL;
}

// The start of the table, vector or string that a field refers to, or NULL.
static MIDGE_ALWAYS_INLINE const uint8_t *midge_inline_target(midge_table table,
                                                              midge_field field) {
    const uint32_t offset = midge_slot_offset(table.start, midge_field_slot(field));
    return offset ? table.start + offset + midge_flat_u32(table.start + offset) : NULL;
}

// The vector that starts at `start`, which may be NULL.
static MIDGE_ALWAYS_INLINE midge_vector midge_vector_at(const uint8_t *start) {
    return start ? (midge_vector){start + 4, midge_flat_u32(start)} : (midge_vector){NULL, 0};
}

midge_table midge_flatbuffer_root(const uint8_t *bytes);

// Where a field is stored, or NULL if it is absent.
const uint8_t *midge_table_field(midge_table table, midge_field field);

int64_t midge_table_integer(midge_table table, midge_field field);
float midge_table_float(midge_table table, midge_field field);
const char *midge_table_string(midge_table table, midge_field field); // "" if absent.
midge_table midge_table_child(midge_table table, midge_field field);
midge_vector midge_table_vector(midge_table table, midge_field field);

// The number of the table that a union holds. Negative if the union is empty, or holds a table that
// is newer than the schema.
int32_t midge_union_member(midge_table table, midge_field union_field, const midge_schema *schema);

// The member of a union if it is the table that `wanted` belongs to, and otherwise an absent one.
midge_table midge_table_member(midge_table table, midge_field union_field,
                               const midge_schema *schema, midge_field wanted);

// Finds a field that a union's member sets but the schema lacks, and returns its slot, or -1 if
// there is none. Writers leave out a field that has its default value. A field that is written as 0
// counts as left out too.
int32_t midge_table_newer_field(midge_table table, midge_field union_field,
                                const midge_schema *schema);

// `index` is below the count.
int32_t midge_vector_int32(midge_vector vector, uint32_t index);
float midge_vector_float(midge_vector vector, uint32_t index);
midge_table midge_vector_table(midge_vector vector, uint32_t index);

#endif
