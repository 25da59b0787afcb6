#include "format/flat_copy.h"

#include "base/type.h"

enum { MAX_FIELDS = 32 }; // More than any table of Midge's schemas has.

static bool is_changed(const midge_flat_copy *copy, uint32_t slot) {
    for (size_t i = 0; i < copy->change_count; i++) {
        if (midge_field_slot(copy->changes[i].field) == slot)
            return true;
    }
    return false;
}

// A scalar is copied as an unsigned integer of its size.
static midge_type type_for(midge_field_layout layout) {
    static const uint8_t by_size[] = {
        [1] = MIDGE_UINT8, [2] = MIDGE_UINT16, [4] = MIDGE_UINT32, [8] = MIDGE_UINT64};
    return layout.kind == MIDGE_LAYOUT_SCALAR ? (midge_type)by_size[layout.detail]
                                              : MIDGE_TYPE_NONE;
}

// NOLINTBEGIN(misc-no-recursion): the schema bounds the depth.
static midge_flat_ref copy_child(midge_flat_writer *out, const midge_schema *schema, uint32_t kind,
                                 midge_table child) {
    return midge_flat_copy_table(out, &(midge_flat_copy){schema, kind, child});
}

static midge_flat_ref copy_children(midge_flat_writer *out, const midge_schema *schema,
                                    uint32_t kind, midge_vector children) {
    midge_flat_list list = {0};
    for (uint32_t i = 0; i < children.count && !out->is_full; i++)
        midge_flat_append(out, &list,
                          copy_child(out, schema, kind, midge_vector_table(children, i)));
    return midge_flat_end_list(out, list);
}

static int64_t copy_field(midge_flat_writer *out, const midge_flat_copy *copy, midge_field field,
                          midge_field_layout layout) {
    if (layout.kind == MIDGE_LAYOUT_SCALAR)
        return midge_table_integer(copy->table, field);
    if (layout.kind == MIDGE_LAYOUT_STRING)
        return midge_flat_string(out, midge_table_string(copy->table, field));
    if (layout.kind == MIDGE_LAYOUT_TABLES)
        return copy_children(out, copy->schema, layout.detail,
                             midge_table_vector(copy->table, field));
    if (layout.kind == MIDGE_LAYOUT_VECTOR) {
        const midge_vector vector = midge_table_vector(copy->table, field);
        return midge_flat_vector(out, vector.items, vector.count, layout.detail);
    }
    const int32_t kind = layout.kind == MIDGE_LAYOUT_UNION
                             ? midge_union_member(copy->table, field, copy->schema)
                             : layout.detail;
    return kind < 0 ? 0
                    : copy_child(out, copy->schema, (uint32_t)kind,
                                 midge_table_child(copy->table, field));
}

midge_flat_ref midge_flat_copy_table(midge_flat_writer *out, const midge_flat_copy *copy) {
    const uint16_t *starts = copy->schema->table_starts + copy->kind;
    midge_flat_value values[MAX_FIELDS];
    size_t count = 0;
    for (uint32_t slot = 0; starts[0] + slot < starts[1]; slot++) {
        const midge_field_layout layout = copy->schema->fields[starts[0] + slot];
        const midge_field field =
            MIDGE_FIELD((int32_t)copy->kind, (int32_t)slot, (int32_t)type_for(layout), 0);
        if (layout.kind != MIDGE_LAYOUT_UNUSED && midge_table_field(copy->table, field) &&
            !is_changed(copy, slot))
            values[count++] = (midge_flat_value){field, copy_field(out, copy, field, layout)};
    }
    for (size_t i = 0; i < copy->change_count; i++)
        values[count++] = copy->changes[i];
    return midge_flat_table(out, values, count);
}
// NOLINTEND(misc-no-recursion)
