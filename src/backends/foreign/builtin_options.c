#include "backends/foreign/builtin_options.h"

#include "base/text.h"
#include "numeric/real.h"

static const midge_named_field *find_field(const midge_operation *self, const char *key,
                                           midge_table *table) {
    for (const midge_named_field *known = midge_tflite_options; key && known->name; known++) {
        if (!midge_same_text(known->name, key))
            continue;
        *table = midge_file_options(&midge_node_view_of(self)->file, known->field);
        if (table->start)
            return known;
    }
    return NULL;
}

static bool read_number(const midge_operation *self, const char *key, size_t item, double *value) {
    midge_table table;
    const midge_named_field *known = find_field(self, key, &table);
    if (!known || known->item_type == MIDGE_STRING)
        return false;
    if (known->item_type) {
        const midge_vector items = midge_table_vector(table, known->field);
        if (item < items.count)
            *value = known->item_type == MIDGE_FLOAT32
                         ? midge_load_real(MIDGE_FLOAT32, items.items, item)
                         : (double)midge_load_integer(known->item_type, items.items, item);
        return item < items.count;
    }
    if (item == 0 && midge_field_type(known->field) == MIDGE_FLOAT32)
        *value = (double)midge_table_float(table, known->field);
    else if (item == 0)
        *value = (double)midge_table_integer(table, known->field);
    return item == 0;
}

static midge_string read_text(const midge_operation *self, const char *key) {
    midge_table table;
    const midge_named_field *known = find_field(self, key, &table);
    if (!known || known->item_type != MIDGE_STRING)
        return (midge_string){NULL, 0};
    const midge_vector text = midge_table_vector(table, known->field);
    return (midge_string){(const char *)text.items, text.count};
}

midge_node_view midge_view_with_builtin_options(const midge_graph *graph, uint32_t index,
                                                midge_node *node) {
    midge_node_view view = midge_view_node(graph, index, node);
    if (!view.base.is_custom) {
        view.base.number = read_number;
        view.base.text = read_text;
    }
    return view;
}
