#include "format/flat_writer.h"

#include <string.h>

#include "base/type.h"

enum { WORD = sizeof(uint32_t) };

// Reserves header + bytes zeroed bytes, so that the part after the header is aligned. Returns the
// start of the header.
static uint8_t *reserve(midge_flat_writer *out, size_t header, uint64_t bytes, size_t alignment) {
    const uint64_t used =
        ((out->used + bytes + alignment - 1) & ~(uint64_t)(alignment - 1)) + header;
    out->is_full = out->is_full || used > out->room;
    if (out->is_full)
        return NULL;
    uint8_t *start = memset(out->end - used, 0, (size_t)used - out->used);
    out->used = (uint32_t)used;
    return start;
}

static void store_reference(const midge_flat_writer *out, uint8_t *at, midge_flat_ref target) {
    midge_store_integer(MIDGE_UINT32, at, 0, (out->end - at) - (int64_t)target);
}

midge_flat_value midge_flat_float(midge_field field, float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (midge_flat_value){field, bits};
}

static midge_flat_ref write_vector(midge_flat_writer *out, const void *items, size_t count,
                                   size_t item_size, size_t terminator, size_t alignment) {
    uint8_t *start = reserve(
        out, WORD, (uint64_t)MIDGE_MIN(count, UINT32_MAX) * item_size + terminator, alignment);
    if (!start)
        return 0;
    midge_store_integer(MIDGE_UINT32, start, 0, (int64_t)count);
    if (items)
        memcpy(start + WORD, items, count * item_size);
    return out->used;
}

midge_flat_ref midge_flat_vector(midge_flat_writer *out, const void *items, size_t count,
                                 size_t item_size) {
    return write_vector(out, items, count, item_size, 0,
                        item_size == 1 ? MIDGE_FLAT_ALIGNMENT : MIDGE_MAX(item_size, WORD));
}

void midge_flat_link(const midge_flat_writer *out, midge_flat_ref vector, uint32_t index,
                     midge_flat_ref table) {
    if (!out->is_full)
        store_reference(out, midge_flat_items(out, vector) + (size_t)index * WORD, table);
}

// A list is linked through small records that are written between the tables, so it needs no other
// memory.
typedef struct {
    midge_flat_ref table;
    midge_flat_ref earlier_link;
} list_link;

void midge_flat_append(midge_flat_writer *out, midge_flat_list *list, midge_flat_ref table) {
    uint8_t *start = reserve(out, 0, sizeof(list_link), WORD);
    if (start)
        memcpy(start, &(list_link){table, list->last_link}, sizeof(list_link));
    *list = (midge_flat_list){out->used, list->count + 1};
}

midge_flat_ref midge_flat_end_list(midge_flat_writer *out, midge_flat_list list) {
    const midge_flat_ref vector = midge_flat_vector(out, NULL, list.count, WORD);
    list_link link = {.earlier_link = list.last_link};
    for (uint32_t index = list.count; vector && index-- > 0;) {
        memcpy(&link, out->end - link.earlier_link, sizeof link);
        midge_flat_link(out, vector, index, link.table);
    }
    return vector;
}

midge_flat_ref midge_flat_item(const midge_flat_writer *out, midge_flat_list list, uint32_t index) {
    list_link link = {.earlier_link = list.last_link};
    for (uint32_t later = list.count; !out->is_full && later > index; later--)
        memcpy(&link, out->end - link.earlier_link, sizeof link);
    return link.table;
}

midge_flat_ref midge_flat_string(midge_flat_writer *out, const char *text) {
    return text ? write_vector(out, text, strlen(text), 1, 1, WORD) : 0;
}

// Each field of a table takes one word or two. The table comes right after its own vtable.
static size_t width_of(midge_field field) {
    return MIDGE_MAX(midge_type_size(midge_field_type(field)), WORD);
}

midge_flat_ref midge_flat_table(midge_flat_writer *out, const midge_flat_value *values,
                                size_t count) {
    size_t bytes = WORD, slots = 0;
    for (size_t i = 0; i < count; i++) {
        bytes = midge_round_up(bytes, width_of(values[i].field)) + width_of(values[i].field);
        slots = MIDGE_MAX(slots, midge_field_slot(values[i].field) + 1);
    }
    const size_t vtable_bytes = (2 + slots) * sizeof(uint16_t);
    uint8_t *vtable = reserve(out, vtable_bytes, bytes, sizeof(int64_t));
    if (!vtable)
        return 0;
    uint8_t *table = vtable + vtable_bytes;
    midge_store_integer(MIDGE_UINT16, vtable, 0, (int64_t)vtable_bytes);
    midge_store_integer(MIDGE_UINT16, vtable, 1, (int64_t)bytes);
    midge_store_integer(MIDGE_INT32, table, 0, (int64_t)vtable_bytes);
    size_t at = WORD;
    for (size_t i = 0; i < count; i++) {
        const midge_flat_value *value = &values[i];
        const midge_type type = midge_field_type(value->field);
        at = midge_round_up(at, width_of(value->field));
        if (type)
            midge_store_integer(type == MIDGE_FLOAT32 ? MIDGE_UINT32 : type, table + at, 0,
                                value->bits);
        else if (value->bits)
            store_reference(out, table + at, (midge_flat_ref)value->bits);
        if (type || value->bits)
            midge_store_integer(MIDGE_UINT16, vtable, 2 + midge_field_slot(value->field),
                                (int64_t)at);
        at += width_of(value->field);
    }
    return (midge_flat_ref)(out->end - table);
}

const uint8_t *midge_flat_finish(midge_flat_writer *out, midge_flat_ref root,
                                 const char *identifier) {
    uint8_t *start = reserve(out, 0, (uint64_t)2 * WORD, MIDGE_FLAT_ALIGNMENT);
    if (start) {
        store_reference(out, start, root);
        memcpy(start + WORD, identifier, WORD);
    }
    return start;
}

uint8_t midge_union_tag(const midge_schema *schema, uint32_t union_number, uint32_t table) {
    const uint16_t *starts = schema->union_starts + union_number;
    for (uint32_t i = starts[0]; i < starts[1]; i++) {
        if (schema->union_members[i] == table)
            return (uint8_t)(i - starts[0] + 1);
    }
    return 0;
}
