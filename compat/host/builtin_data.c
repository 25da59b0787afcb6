#include "host/builtin_data.h"

#include <stdlib.h>
#include <string.h>

#include "host/tensors.h"
#include "numeric/real.h"
#include "tensorflow/lite/c/builtin_op_data.h"

typedef enum { NUMBER, FROM_ONE, TYPE, TEXT, EXTENTS, FLOATS } form; // See builtin_op_data.def.

typedef struct {
    midge_field field;
    uint8_t form;
    uint8_t offset;
    uint8_t count_offset;
} member;

// clang-format off
static const member members[] = {
#define MIDGE_OPTION(type, name, table, field, form) \
    {TFL_##table##_OPTIONS_##field, form, offsetof(TfLite##type##Params, name)},
#define MIDGE_LIST_OPTION(type, name, count, table, field, form) \
    {TFL_##table##_OPTIONS_##field, form, offsetof(TfLite##type##Params, name), \
     offsetof(TfLite##type##Params, count)},
#include "tensorflow/lite/core/c/builtin_op_data.def"
};

static const struct builtin {
    int16_t code;
    uint8_t table;
    uint8_t size;
} operators[] = {
#define MIDGE_OPTIONS_OF(code, table, type) \
    {TFL_OP_##code, TFL_TABLE_##table##_OPTIONS, sizeof(TfLite##type##Params)},
#include "tensorflow/lite/core/c/builtin_op_data.def"
};
// clang-format on

static const struct builtin *find_operator(int32_t code) {
    for (size_t i = 0; i < MIDGE_COUNT(operators); i++) {
        if (operators[i].code == code)
            return &operators[i];
    }
    return NULL;
}

bool tflite_knows_options(int32_t code) {
    const char *name = midge_opcode_name((midge_opcode){code, ""});
    return name && strncmp(name, "STABLEHLO_", strlen("STABLEHLO_")) != 0;
}

// The structs store every enumerator and integer as an int.
static midge_type stored_type(const member *own) {
    return midge_field_type(own->field) == MIDGE_BOOL ? MIDGE_BOOL : MIDGE_INT32;
}

static bool read_member(const member *own, midge_table table, uint8_t *data) {
    uint8_t *at = data + own->offset;
    if (own->form == TEXT) {
        const char *text = midge_table_string(table, own->field);
        memcpy(at, &text, sizeof text);
    } else if (own->form == EXTENTS || own->form == FLOATS) {
        const midge_vector list = midge_table_vector(table, own->field);
        midge_store_integer(MIDGE_INT32, data + own->count_offset, 0, list.count);
        if (own->form == FLOATS)
            memcpy(at, &list.items, sizeof list.items);
        else if (list.count > TFLITE_RESHAPE_PARAMS_MAX_DIMENSION_COUNT)
            return false;
        else if (list.count)
            memcpy(at, list.items, list.count * sizeof(int32_t));
    } else if (midge_field_type(own->field) == MIDGE_FLOAT32) {
        midge_store_real(MIDGE_FLOAT32, at, 0, (double)midge_table_float(table, own->field));
    } else {
        const int64_t value = midge_table_integer(table, own->field);
        midge_store_integer(stored_type(own), at, 0,
                            own->form == TYPE ? tflite_type_of((midge_type)(value + 1))
                                              : value + (own->form == FROM_ONE));
    }
    return true;
}

// If the node has no options table, the struct is all zeros.
bool tflite_read_options(int32_t code, const midge_file_node *node, void **builtin_data) {
    const struct builtin *known = find_operator(code);
    *builtin_data = known ? calloc(1, known->size) : NULL;
    for (const member *own = members; *builtin_data && own < members + MIDGE_COUNT(members);
         own++) {
        if (midge_field_table(own->field) != known->table)
            continue;
        const midge_table table = midge_file_options(node, own->field);
        if (table.start && !read_member(own, table, *builtin_data))
            return false;
    }
    return !known || *builtin_data;
}

static midge_flat_value write_member(midge_flat_writer *flat, const member *own,
                                     const uint8_t *data) {
    const void *at = data + own->offset;
    if (own->form == TEXT || own->form == FLOATS)
        memcpy(&at, at, sizeof at);
    if (own->form == TEXT)
        return (midge_flat_value){own->field, midge_flat_string(flat, at)};
    if (own->form == EXTENTS || own->form == FLOATS) {
        const size_t count = (size_t)midge_load_integer(MIDGE_INT32, data + own->count_offset, 0);
        return (midge_flat_value){own->field, midge_flat_vector(flat, at, count, sizeof(int32_t))};
    }
    const int64_t bits = midge_load_integer(stored_type(own), at, 0);
    if (own->form == TYPE)
        return (midge_flat_value){
            own->field, MIDGE_MAX(midge_type_in_file(tflite_type_in_midge((TfLiteType)bits)), 0)};
    return (midge_flat_value){own->field, bits - (own->form == FROM_ONE)};
}

size_t tflite_write_options(midge_flat_writer *flat, int32_t code, const void *builtin_data,
                            midge_flat_value values[TFLITE_MOST_OPTIONS]) {
    const struct builtin *known = builtin_data ? find_operator(code) : NULL;
    size_t count = 0;
    for (const member *own = members; known && own < members + MIDGE_COUNT(members); own++) {
        if (midge_field_table(own->field) == known->table)
            values[count++] = write_member(flat, own, builtin_data);
    }
    return count;
}
