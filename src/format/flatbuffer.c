#include "format/flatbuffer.h"

#include <string.h>

#include "base/error.h"
#include "base/type.h"

static uint32_t slot_offset(const uint8_t *table, uint32_t slot) {
    return midge_slot_offset(table, slot);
}

static uint32_t slot_count(const uint8_t *table) {
    return (MIDGE_MAX(midge_flat_u16(table - (int32_t)midge_flat_u32(table)), 4) - 4) / 2;
}

// The size of the table itself. The verifier checks this size only if the table has more slots than
// the schema knows.
static uint32_t table_size(const uint8_t *table) {
    return midge_flat_u16(table - (int32_t)midge_flat_u32(table) + 2);
}

// A union's member may be one of these in place of a table's number.
enum { NO_MEMBER = -1, NEWER_MEMBER = UINT8_MAX };

// The number of slots that the schema knows.
static uint32_t known_slots(const midge_schema *schema, uint32_t table) {
    return table == NEWER_MEMBER
               ? 0
               : (uint32_t)(schema->table_starts[table + 1] - schema->table_starts[table]);
}

// The table that a union field holds.
static int32_t union_member(const uint8_t *table, uint32_t slot, const midge_schema *schema,
                            uint32_t union_number) {
    const uint32_t tag_offset = slot_offset(table, slot - 1);
    const uint32_t tag = tag_offset ? table[tag_offset] : 0;
    const uint16_t *starts = schema->union_starts + union_number;
    if (tag == 0)
        return NO_MEMBER;
    return starts[0] + tag > starts[1] ? NEWER_MEMBER : schema->union_members[starts[0] + tag - 1];
}

// Verifying ---------------------------------------------------------------------------------------

typedef struct {
    const uint8_t *bytes;
    uint64_t size;
    const midge_schema *schema;
    // Limits the work. Parts can be shared, so a small file could describe a huge tree.
    uint64_t budget;
    uint64_t bad_place; // Where the last part that was looked at starts.
} verifier;

static bool contains(verifier *file, uint64_t at, uint64_t length) {
    file->bad_place = at;
    return at <= file->size && length <= file->size - at;
}

static bool spend(verifier *file, uint64_t cost) {
    file->budget -= MIDGE_MIN(cost, file->budget);
    return file->budget > 0;
}

static bool verify_vector(verifier *file, uint64_t at, uint32_t item_size, uint32_t terminator) {
    if (!contains(file, at, 4))
        return false;
    const uint64_t count = midge_flat_u32(file->bytes + at);
    // Vectors of bytes cost no budget, since converters share weights and names among tensors.
    return contains(file, at, 4 + count * item_size + terminator) &&
           spend(file, item_size > 1 ? count : 0);
}

// NOLINTBEGIN(misc-no-recursion): the schema bounds the depth.
static bool verify_table(verifier *file, uint64_t at, uint32_t table);

static bool verify_reference(verifier *file, uint64_t at, midge_field_layout layout) {
    if (!contains(file, at, 4))
        return false;
    at += midge_flat_u32(file->bytes + at);

    if (layout.kind == MIDGE_LAYOUT_TABLE)
        return verify_table(file, at, layout.detail);
    if (layout.kind == MIDGE_LAYOUT_VECTOR)
        return verify_vector(file, at, layout.detail, 0);
    if (layout.kind == MIDGE_LAYOUT_STRING)
        return verify_vector(file, at, 1, 1) &&
               !file->bytes[at + 4 + midge_flat_u32(file->bytes + at)];

    if (!verify_vector(file, at, 4, 0))
        return false;
    const midge_field_layout item = {MIDGE_LAYOUT_TABLE, layout.detail};
    for (uint64_t i = midge_flat_u32(file->bytes + at); i > 0; i--) {
        if (!verify_reference(file, at + 4 * i, item))
            return false;
    }
    return true;
}

static bool verify_table(verifier *file, uint64_t at, uint32_t table) {
    if (!spend(file, 4) || !contains(file, at, 4))
        return false;
    const uint8_t *start = file->bytes + at;
    const uint64_t vtable = at - (uint64_t)(int64_t)(int32_t)midge_flat_u32(start);
    if (!contains(file, vtable, 4) || !contains(file, vtable, midge_flat_u16(file->bytes + vtable)))
        return false;

    const uint32_t known = known_slots(file->schema, table);
    if (slot_count(start) > known &&
        !(spend(file, slot_count(start)) && contains(file, at, table_size(start))))
        return false;
    for (uint32_t slot = 0, end = MIDGE_MIN(known, slot_count(start)); slot < end; slot++) {
        midge_field_layout layout = file->schema->fields[file->schema->table_starts[table] + slot];
        const uint32_t offset = midge_slot_offset(start, slot);
        if (!offset || layout.kind == MIDGE_LAYOUT_UNUSED)
            continue;
        if (layout.kind == MIDGE_LAYOUT_UNION) {
            const int32_t member = union_member(start, slot, file->schema, layout.detail);
            if (member == NO_MEMBER)
                continue;
            layout = (midge_field_layout){MIDGE_LAYOUT_TABLE, (uint8_t)member};
        }
        if (layout.kind == MIDGE_LAYOUT_SCALAR ? !contains(file, at + offset, layout.detail)
                                               : !verify_reference(file, at + offset, layout))
            return false;
    }
    return true;
}
// NOLINTEND(misc-no-recursion)

midge_status midge_flatbuffer_verify(const uint8_t *bytes, size_t size, const midge_schema *schema,
                                     uint32_t root_table, midge_error *error) {
    verifier file = {bytes, size, schema, .budget = 4 * (uint64_t)size + 1024};
    if (verify_reference(&file, 0, (midge_field_layout){MIDGE_LAYOUT_TABLE, (uint8_t)root_table}))
        return MIDGE_OK;
    if (file.budget == 0)
        return midge_fail(error, MIDGE_ERROR_MODEL,
                          "the file is damaged: it describes more than its %zu bytes can hold",
                          size);
    return midge_fail(error, MIDGE_ERROR_MODEL,
                      "the file is truncated or damaged: it has %zu bytes, and the part at byte "
                      "%lld is not whole",
                      size, (long long)file.bad_place);
}

// Accessors ---------------------------------------------------------------------------------------

const uint8_t *midge_table_field(midge_table table, midge_field field) {
    return table.start ? midge_inline_field(table, field) : NULL;
}

static const uint8_t *follow_offset(const uint8_t *reference) {
    return reference + midge_flat_u32(reference);
}

midge_table midge_flatbuffer_root(const uint8_t *bytes) {
    return (midge_table){follow_offset(bytes)};
}

int64_t midge_table_integer(midge_table table, midge_field field) {
    const uint8_t *at = table.start ? midge_inline_field(table, field) : NULL;
    if (!at)
        return midge_field_default(field);
    const midge_type type = midge_field_type(field);
    if (type == MIDGE_UINT32) // The type of every index, and so by far the commonest.
        return midge_flat_u32(at);
    return midge_load_integer(type, at, 0);
}

float midge_table_float(midge_table table, midge_field field) {
    const uint8_t *at = midge_table_field(table, field);
    return at ? midge_vector_float((midge_vector){at, 1}, 0) : (float)midge_field_default(field);
}

const char *midge_table_string(midge_table table, midge_field field) {
    const midge_vector text = midge_table_vector(table, field);
    return text.items ? (const char *)text.items : "";
}

midge_table midge_table_child(midge_table table, midge_field field) {
    return (midge_table){table.start ? midge_inline_target(table, field) : NULL};
}

midge_vector midge_table_vector(midge_table table, midge_field field) {
    return midge_vector_at(table.start ? midge_inline_target(table, field) : NULL);
}

static int32_t member_in(midge_table table, midge_field union_field, const midge_schema *schema) {
    const uint32_t slot = midge_field_slot(union_field);
    const uint32_t number =
        schema->fields[schema->table_starts[midge_field_table(union_field)] + slot].detail;
    return table.start ? union_member(table.start, slot, schema, number) : NO_MEMBER;
}

int32_t midge_union_member(midge_table table, midge_field union_field, const midge_schema *schema) {
    const int32_t member = member_in(table, union_field, schema);
    return member == NEWER_MEMBER ? NO_MEMBER : member;
}

midge_table midge_table_member(midge_table table, midge_field union_field,
                               const midge_schema *schema, midge_field wanted) {
    if (member_in(table, union_field, schema) == (int32_t)midge_field_table(wanted))
        return midge_table_child(table, union_field);
    return (midge_table){NULL};
}

// Whether an unknown field is not 0. Its size is not known, but it has at most 8 bytes and ends no
// later than the start of the next known field.
static bool is_set(const uint8_t *table, uint32_t offset, uint32_t known) {
    uint32_t end = MIDGE_MIN(offset + 8, table_size(table));
    for (uint32_t slot = 0; slot < known; slot++) {
        if (slot_offset(table, slot) > offset)
            end = MIDGE_MIN(end, slot_offset(table, slot));
    }
    bool has_bits = offset >= end;
    for (; offset < end; offset++)
        has_bits |= table[offset] != 0;
    return has_bits;
}

int32_t midge_table_newer_field(midge_table table, midge_field union_field,
                                const midge_schema *schema) {
    const int32_t member = member_in(table, union_field, schema);
    const uint8_t *start = member == NO_MEMBER ? NULL : midge_table_child(table, union_field).start;
    if (!start)
        return -1;
    const uint32_t known = known_slots(schema, (uint32_t)member);
    for (uint32_t slot = known; slot < slot_count(start); slot++) {
        if (slot_offset(start, slot) && is_set(start, slot_offset(start, slot), known))
            return (int32_t)slot;
    }
    return -1;
}

int32_t midge_vector_int32(midge_vector vector, uint32_t index) {
    return (int32_t)midge_flat_u32(vector.items + 4 * (size_t)index);
}

float midge_vector_float(midge_vector vector, uint32_t index) {
    float value;
    memcpy(&value, vector.items + 4 * (size_t)index, sizeof value);
    return value;
}

midge_table midge_vector_table(midge_vector vector, uint32_t index) {
    return (midge_table){follow_offset(vector.items + 4 * (size_t)index)};
}
