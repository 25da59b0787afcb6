// A node's options: a table of the schema for a builtin, and a FlexBuffer map for a custom
// operator.

#include "testing/options.h"

#include <string.h>

#include "base/type.h"
#include "numeric/real.h"

// Returns how many options in succession, starting with this one, have the same key.
static size_t run_length(const midge_test_option *option) {
    size_t count = 1;
    while (option[count].key && !strcmp(option[count].key, option->key))
        count++;
    return count;
}

static int64_t whole(double value) {
    return value > -9e18 && value < 9e18 ? (int64_t)value : 0;
}

// Builtins ----------------------------------------------------------------------------------------

static midge_flat_value write_option(midge_flat_writer *flat, const midge_named_field *known,
                                     const midge_test_option *option) {
    if (midge_field_type(known->field) == MIDGE_FLOAT32)
        return midge_flat_float(known->field, (float)option->value);
    if (!known->item_type)
        return (midge_flat_value){known->field, whole(option->value)};
    const size_t count = run_length(option);
    const midge_flat_ref list =
        midge_flat_vector(flat, NULL, count, midge_type_size(known->item_type));
    for (size_t i = 0; list && i < count; i++) {
        if (known->item_type == MIDGE_FLOAT32)
            midge_store_real(MIDGE_FLOAT32, midge_flat_items(flat, list), i, option[i].value);
        else
            midge_store_integer(known->item_type, midge_flat_items(flat, list), i,
                                whole(option[i].value));
    }
    return (midge_flat_value){known->field, list};
}

// The names are letters, digits and underscores, and bit 5 is all that tells the cases apart.
static bool is_same_name(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, "_");
        b += strspn(b, "_");
        if (!*a || !*b || (*a | 0x20) != (*b | 0x20))
            return !*a && !*b;
    }
}

size_t midge_builtin_test_options(midge_builder *builder, const midge_test_node *node,
                                  midge_flat_value *values) {
    size_t count = 0;
    for (const midge_test_option *option = node->options; option->key;
         option += run_length(option)) {
        const midge_named_field *known = midge_tflite_options;
        while (known->name &&
               !(node->options_table && is_same_name(known->table, node->options_table) &&
                 is_same_name(known->name, option->key)))
            known++;
        if (!known->name || known->item_type == MIDGE_STRING)
            midge_builder_refuse(builder, option->key,
                                 "is not a number in the node's options_table");
        else
            values[count++] = write_option(&builder->out.flat, known, option);
    }
    return count;
}

// Custom operators --------------------------------------------------------------------------------

// Every slot is 8 bytes wide. A FlexBuffer type byte is the type << 2 | log2 of the width.
enum { SLOT = 8, INTEGER = 1 << 2 | 3, FLOAT = 3 << 2 | 3, MAP = 9 << 2 | 3, VECTOR = 10 << 2 | 3 };

// If `bytes` is NULL, the writer only counts the size.
typedef struct {
    uint8_t *bytes;
    size_t size;
} flex_writer;

static void append_bytes(flex_writer *out, const void *bytes, size_t count) {
    if (out->bytes)
        memcpy(out->bytes + out->size, bytes, count);
    out->size += count;
}

static void put_slot(flex_writer *out, uint64_t bits) {
    out->size = midge_round_up(out->size, SLOT);
    append_bytes(out, &bits, SLOT);
}

static void put_offset(flex_writer *out, size_t target) {
    put_slot(out, midge_round_up(out->size, SLOT) - target);
}

static uint8_t type_of(double value) {
    return (double)whole(value) == value ? INTEGER : FLOAT;
}

static void put_number(flex_writer *out, double value) {
    uint64_t bits = (uint64_t)whole(value);
    if (type_of(value) == FLOAT)
        memcpy(&bits, &value, sizeof bits);
    put_slot(out, bits);
}

typedef struct {
    const midge_test_option *option;
    size_t key;  // The offset at which the key was written.
    size_t list; // The offset of the list, or 0 for a single number.
} option_entry;

static option_entry put_entry(flex_writer *out, const midge_test_option *option) {
    option_entry written = {option, out->size};
    append_bytes(out, option->key, strlen(option->key) + 1);
    const size_t count = run_length(option);
    if (count == 1)
        return written;
    put_slot(out, count);
    written.list = out->size;
    for (size_t i = 0; i < count; i++)
        put_number(out, option[i].value);
    for (size_t i = 0; i < count; i++)
        append_bytes(out, &(uint8_t){type_of(option[i].value)}, 1);
    return written;
}

static void put_map(flex_writer *out, const midge_test_option *options) {
    option_entry entries[MIDGE_MOST_TEST_OPTIONS]; // In the order of their keys.
    size_t count = 0;
    for (const midge_test_option *option = options; option->key; option += run_length(option)) {
        size_t at = count++;
        for (; at > 0 && strcmp(entries[at - 1].option->key, option->key) > 0; at--)
            entries[at] = entries[at - 1];
        entries[at] = put_entry(out, option);
    }
    put_slot(out, count);
    const size_t keys = out->size;
    for (size_t i = 0; i < count; i++)
        put_offset(out, entries[i].key);

    put_offset(out, keys);
    put_slot(out, SLOT);
    put_slot(out, count);
    const size_t values = out->size;
    for (size_t i = 0; i < count; i++) {
        if (entries[i].list)
            put_offset(out, entries[i].list);
        else
            put_number(out, entries[i].option->value);
    }
    for (size_t i = 0; i < count; i++)
        append_bytes(out, &(uint8_t){entries[i].list ? VECTOR : type_of(entries[i].option->value)},
                     1);
    put_offset(out, values);
    append_bytes(out, (const uint8_t[]){MAP, SLOT}, 2);
}

midge_flat_ref midge_custom_test_options(midge_flat_writer *flat,
                                         const midge_test_option *options) {
    flex_writer counter = {NULL, 0};
    put_map(&counter, options);
    const midge_flat_ref bytes = midge_flat_vector(flat, NULL, counter.size, 1);
    if (bytes)
        put_map(&(flex_writer){midge_flat_items(flat, bytes), 0}, options);
    return bytes;
}

size_t midge_test_option_count(const midge_test_option *options) {
    size_t count = 0;
    for (; options && options->key; options += run_length(options))
        count++;
    return count;
}
