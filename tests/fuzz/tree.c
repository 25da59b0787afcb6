#include "tree.h"

#include <string.h>

#include "base/type.h"
#include "format/flat_writer.h"
#include "fuzz.h"

static const midge_schema *const schema = &midge_tflite_schema;

static void *allocate(midge_memory *memory, size_t count, size_t item_size) {
    void *items = midge_allocate(memory, MIDGE_TEMPORARY, count, item_size);
    require(items, "there is no memory for a tree");
    return memset(items, 0, count * item_size);
}

static size_t item_size(const part *vector) {
    return vector->layout.kind == MIDGE_LAYOUT_STRING ? 1 : vector->layout.detail;
}

static midge_type integer_of_size(size_t size) {
    return size == 1 ? MIDGE_INT8 : size == 2 ? MIDGE_INT16 : size == 4 ? MIDGE_INT32 : MIDGE_INT64;
}

midge_field_layout slot_layout(const part *table, uint32_t slot) {
    return schema->fields[schema->table_starts[table->layout.detail] + slot];
}

static midge_field field_at(const part *table, uint32_t slot, int32_t initial) {
    const midge_field_layout layout = slot_layout(table, slot);
    const bool is_scalar = layout.kind == MIDGE_LAYOUT_SCALAR;
    return MIDGE_FIELD(table->layout.detail, (uint8_t)slot,
                       (int32_t)(is_scalar ? integer_of_size(layout.detail) : MIDGE_TYPE_NONE),
                       initial);
}

// Changing ----------------------------------------------------------------------------------------

part *part_make(midge_memory *memory, midge_field_layout layout) {
    part *made = allocate(memory, 1, sizeof *made);
    made->layout = layout;
    if (layout.kind == MIDGE_LAYOUT_SCALAR)
        part_resize(memory, made, 1);
    if (layout.kind == MIDGE_LAYOUT_TABLE) {
        const uint16_t *starts = schema->table_starts + layout.detail;
        made->count = (uint32_t)(starts[1] - starts[0]);
        made->children = allocate(memory, made->count, sizeof(part *));
    }
    return made;
}

part *part_field(midge_memory *memory, part *table, midge_field field) {
    const uint32_t slot = midge_field_slot(field);
    if (!table->children[slot])
        table->children[slot] = part_make(memory, slot_layout(table, slot));
    return table->children[slot];
}

uint8_t *part_resize(midge_memory *memory, part *vector, uint32_t count) {
    const size_t old_bytes = vector->count * item_size(vector), bytes = count * item_size(vector);
    uint8_t *items = allocate(memory, bytes + 1, 1); // A string needs its terminator.
    for (size_t at = 0; old_bytes && at < bytes; at += old_bytes)
        memcpy(items + at, vector->items, MIDGE_MIN(old_bytes, bytes - at));
    vector->items = items;
    vector->count = count;
    return items;
}

int64_t part_item(const part *vector, uint32_t index) {
    if (index >= vector->count)
        return 0;
    return midge_load_integer(integer_of_size(item_size(vector)), vector->items, index);
}

void part_set_item(midge_memory *memory, part *vector, uint32_t index, int64_t value) {
    uint8_t *items = part_resize(memory, vector, MIDGE_MAX(vector->count, index + 1));
    midge_store_integer(integer_of_size(item_size(vector)), items, index, value);
}

uint32_t part_append(midge_memory *memory, part *tables, part *table) {
    part **children = allocate(memory, (size_t)tables->count + 1, sizeof(part *));
    for (uint32_t i = 0; i < tables->count; i++)
        children[i] = tables->children[i];
    children[tables->count] = table;
    tables->children = children;
    return tables->count++;
}

// NOLINTBEGIN(misc-no-recursion): the schema bounds the depth.

part *part_copy(midge_memory *memory, const part *source) {
    if (!source)
        return NULL;
    part *copy = allocate(memory, 1, sizeof *copy);
    *copy = *source;
    if (source->children)
        copy->children = allocate(memory, source->count, sizeof(part *));
    for (uint32_t i = 0; source->children && i < source->count; i++)
        copy->children[i] = part_copy(memory, source->children[i]);
    return copy;
}

// Reading -----------------------------------------------------------------------------------------

static part *read_table(midge_memory *memory, midge_table table, uint8_t number);

static part *read_member(midge_memory *memory, midge_table table, const part *owner,
                         uint32_t slot) {
    const uint16_t *starts = schema->union_starts + slot_layout(owner, slot).detail;
    const uint8_t tag = (uint8_t)midge_table_integer(table, field_at(owner, slot - 1, 0));
    if (tag == 0 || starts[0] + tag > starts[1])
        return NULL;
    return read_table(memory, midge_table_child(table, field_at(owner, slot, 0)),
                      schema->union_members[starts[0] + tag - 1]);
}

static part *read_field(midge_memory *memory, midge_table table, const part *owner, uint32_t slot) {
    const midge_field_layout layout = slot_layout(owner, slot);
    const midge_field field = field_at(owner, slot, 0);
    if (layout.kind == MIDGE_LAYOUT_UNUSED)
        return NULL;
    if (layout.kind == MIDGE_LAYOUT_UNION)
        return read_member(memory, table, owner, slot);
    if (layout.kind == MIDGE_LAYOUT_TABLE)
        return read_table(memory, midge_table_child(table, field), layout.detail);
    if (layout.kind == MIDGE_LAYOUT_SCALAR) {
        const int64_t value = midge_table_integer(table, field);
        if (value != midge_table_integer(table, field_at(owner, slot, 1)))
            return NULL; // It is whatever the default is.
        part *scalar = part_make(memory, layout);
        part_set_item(memory, scalar, 0, value);
        return scalar;
    }

    const midge_vector vector = midge_table_vector(table, field);
    if (!vector.items)
        return NULL;
    part *result = part_make(memory, layout);
    result->count = vector.count;
    if (layout.kind != MIDGE_LAYOUT_TABLES) {
        result->items = vector.items;
        return result;
    }
    result->children = allocate(memory, vector.count, sizeof(part *));
    for (uint32_t i = 0; i < vector.count; i++)
        result->children[i] = read_table(memory, midge_vector_table(vector, i), layout.detail);
    return result;
}

static part *read_table(midge_memory *memory, midge_table table, uint8_t number) {
    if (!table.start)
        return NULL;
    part *result = part_make(memory, (midge_field_layout){MIDGE_LAYOUT_TABLE, number});
    for (uint32_t slot = 0; slot < result->count; slot++)
        result->children[slot] = read_field(memory, table, result, slot);
    return result;
}

part *tree_read(midge_memory *memory, const uint8_t *bytes, size_t size) {
    if (midge_flatbuffer_verify(bytes, size, schema, TFL_TABLE_MODEL, NULL))
        return NULL;
    return read_table(memory, midge_flatbuffer_root(bytes), TFL_TABLE_MODEL);
}

// Writing -----------------------------------------------------------------------------------------

static midge_flat_ref write_part(midge_memory *memory, midge_flat_writer *out, const part *source);

static midge_flat_ref write_table(midge_memory *memory, midge_flat_writer *out, const part *table) {
    midge_flat_value *values = allocate(memory, table->count, sizeof *values);
    size_t count = 0;
    for (uint32_t slot = table->count; slot-- > 0;) {
        const part *child = table->children[slot];
        if (!child)
            continue;
        const midge_field_layout layout = slot_layout(table, slot);
        values[count++] =
            (midge_flat_value){field_at(table, slot, 0), layout.kind == MIDGE_LAYOUT_SCALAR
                                                             ? part_item(child, 0)
                                                             : write_part(memory, out, child)};
        if (layout.kind == MIDGE_LAYOUT_UNION) // The member decides the tag.
            values[count++] =
                (midge_flat_value){field_at(table, --slot, 0),
                                   midge_union_tag(schema, layout.detail, child->layout.detail)};
    }
    return midge_flat_table(out, values, count);
}

static midge_flat_ref write_part(midge_memory *memory, midge_flat_writer *out, const part *source) {
    if (source->layout.kind == MIDGE_LAYOUT_TABLE)
        return write_table(memory, out, source);
    if (source->layout.kind == MIDGE_LAYOUT_STRING)
        return midge_flat_string(out, (const char *)source->items);
    if (source->layout.kind == MIDGE_LAYOUT_VECTOR)
        return midge_flat_vector(out, source->items, source->count, item_size(source));
    midge_flat_ref *tables = allocate(memory, source->count, sizeof *tables);
    for (uint32_t i = 0; i < source->count; i++)
        tables[i] = write_table(memory, out, source->children[i]);
    const midge_flat_ref vector = midge_flat_vector(out, NULL, source->count, sizeof *tables);
    for (uint32_t i = 0; i < source->count; i++)
        midge_flat_link(out, vector, i, tables[i]);
    return vector;
}

// NOLINTEND(misc-no-recursion)

size_t tree_write(midge_memory *memory, const part *root, uint8_t *bytes, size_t max_size) {
    const size_t room = max_size - max_size % MIDGE_FLAT_ALIGNMENT;
    uint8_t *buffer = midge_allocate(memory, MIDGE_LASTING, room, 1);
    require(buffer && (uintptr_t)buffer % MIDGE_FLAT_ALIGNMENT == 0, "there is no room to write");
    midge_flat_writer out = {buffer + room, (uint32_t)room};
    const uint8_t *start = midge_flat_finish(&out, write_part(memory, &out, root), "TFL3");
    if (!start)
        return 0;
    memcpy(bytes, start, out.used);
    return out.used;
}
