#include "models.h"

#include "api.h"

#include <stdio.h>

#include "base/shape.h"
#include "base/strings.h"
#include "testing/builder.h"

static _Alignas(16) uint8_t memory[1 << 20];
static midge_builder *builder;

static void start(void) {
    builder = midge_builder_start(memory, sizeof memory);
}

// Tensors and nodes -------------------------------------------------------------------------------

#define NO_TENSORS ((midge_test_list){NULL, 0})

static const midge_shape row = {1, {4}}, single = {1, {1}};

static const float *noise(void) {
    static float values[4096];
    uint64_t seed = 1;
    for (size_t i = 0; i < MIDGE_COUNT(values); i++)
        values[i] = (float)(random_bits(&seed) % 15) - 7.5f;
    return values;
}

void fill_input(const midge_tensor *input) {
    assert_true(midge_shape_count(&input->shape) <= 4096);
    midge_test_write(input, noise());
}

static int32_t tensor(midge_type type, midge_shape shape) {
    return midge_builder_tensor(builder, &(midge_test_tensor){type, shape});
}

static int32_t constant(midge_type type, midge_shape shape, const float *values) {
    return midge_builder_tensor(builder, &(midge_test_tensor){type, shape, values, true});
}

static void node(const char *name, midge_test_list inputs, midge_test_list outputs) {
    midge_builder_node(builder, &(midge_test_node){name, inputs, outputs});
}

// Returns its result.
static int32_t apply(const char *name, midge_test_list inputs, midge_type type, midge_shape shape) {
    const int32_t result = tensor(type, shape);
    node(name, inputs, MIDGE_TENSORS(result));
    return result;
}

static void end(int32_t input, int32_t output) {
    midge_builder_end_subgraph(builder, MIDGE_TENSORS(input), MIDGE_TENSORS(output));
}

static int32_t from_float16(midge_shape shape) {
    const int32_t halves = constant(MIDGE_FLOAT16, shape, noise());
    return apply("DEQUANTIZE", MIDGE_TENSORS(halves), MIDGE_FLOAT32, shape);
}

// What the kit cannot write -----------------------------------------------------------------------

#define TABLE(...)                                                                                 \
    midge_flat_table(&builder->out.flat, (const midge_flat_value[]){__VA_ARGS__},                  \
                     MIDGE_COUNT(((const midge_flat_value[]){__VA_ARGS__})))

static midge_flat_ref vector_of(const void *items, size_t count, size_t item_size) {
    return midge_flat_vector(&builder->out.flat, items, count, item_size);
}

static midge_flat_ref numbers_of(midge_test_list list) {
    return vector_of(list.items, list.count, sizeof *list.items);
}

static midge_flat_ref tables_of(const midge_flat_ref *tables, uint32_t count) {
    const midge_flat_ref vector = vector_of(NULL, count, sizeof *tables);
    for (uint32_t i = 0; i < count; i++)
        midge_flat_link(&builder->out.flat, vector, i, tables[i]);
    return vector;
}

// A matrix with a value at (0, 1) and at (1, 3).
static int32_t sparse_weights(void) {
    const uint8_t tag = midge_union_tag(&midge_tflite_schema, TFL_UNION_SPARSE_INDEX_VECTOR,
                                        TFL_TABLE_INT32_VECTOR);
    const midge_flat_ref segments =
        TABLE({TFL_INT32_VECTOR_VALUES, numbers_of(MIDGE_TENSORS(0, 1, 2))});
    const midge_flat_ref indices =
        TABLE({TFL_INT32_VECTOR_VALUES, numbers_of(MIDGE_TENSORS(1, 3))});
    midge_flat_ref levels[2];
    levels[0] = TABLE({TFL_DIMENSION_METADATA_DENSE_SIZE, 2});
    levels[1] =
        TABLE({TFL_DIMENSION_METADATA_FORMAT, 1}, {TFL_DIMENSION_METADATA_ARRAY_SEGMENTS_TYPE, tag},
              {TFL_DIMENSION_METADATA_ARRAY_SEGMENTS, segments},
              {TFL_DIMENSION_METADATA_ARRAY_INDICES_TYPE, tag},
              {TFL_DIMENSION_METADATA_ARRAY_INDICES, indices});
    const midge_flat_ref order = numbers_of(MIDGE_TENSORS(0, 1));
    midge_tensor_parts parts = {MIDGE_FLOAT32, {2, {2, 8}}};
    parts.sparsity = TABLE({TFL_SPARSITY_PARAMETERS_TRAVERSAL_ORDER, order},
                           {TFL_SPARSITY_PARAMETERS_DIM_METADATA, tables_of(levels, 2)});
    parts.data = vector_of(noise(), 2 * sizeof(float), 1);
    const int32_t sparse = midge_write_tensor(&builder->out, &parts);
    return apply("DENSIFY", MIDGE_TENSORS(sparse), MIDGE_FLOAT32, parts.shape);
}

midge_string letter(const void *letters, size_t index) {
    return (midge_string){(const char *)letters + index, 1};
}

static int32_t letters_of(const char *letters) {
    const size_t count = strlen(letters);
    midge_tensor_parts parts = {MIDGE_STRING, {1, {(int32_t)count}}};
    parts.data = vector_of(NULL, (size_t)midge_strings_measure(count, letter, letters), 1);
    midge_strings_write(count, letter, letters, midge_flat_items(&builder->out.flat, parts.data));
    return midge_write_tensor(&builder->out, &parts);
}

static midge_flat_ref port(const char *name, int32_t index) {
    const midge_flat_ref map =
        TABLE({TFL_TENSOR_MAP_NAME, midge_flat_string(&builder->out.flat, name)},
              {TFL_TENSOR_MAP_TENSOR_INDEX, index});
    return tables_of(&map, 1);
}

// From tensor 0, which it calls "x", to tensor 1.
static midge_flat_ref signature(const char *key, int32_t subgraph) {
    const midge_flat_ref inputs = port("x", 0), outputs = port("y", 1);
    return TABLE({TFL_SIGNATURE_DEF_INPUTS, inputs}, {TFL_SIGNATURE_DEF_OUTPUTS, outputs},
                 {TFL_SIGNATURE_DEF_SIGNATURE_KEY, midge_flat_string(&builder->out.flat, key)},
                 {TFL_SIGNATURE_DEF_SUBGRAPH_INDEX, subgraph});
}

// Finishes the file, and then gives it another root.
static midge_string finish_with_signatures(const char *first, const char *second) {
    const midge_string bytes = finish_file(builder);
    midge_file file;
    assert_ok(midge_file_read(bytes.bytes, bytes.size, &file, &error));
    midge_flat_writer *flat = &builder->out.flat;
    midge_flat_value fields[] = {{TFL_MODEL_OPERATOR_CODES},
                                 {TFL_MODEL_SUBGRAPHS},
                                 {TFL_MODEL_BUFFERS},
                                 {TFL_MODEL_SIGNATURE_DEFS},
                                 {TFL_MODEL_VERSION, 3}};
    for (size_t i = 0; i < 3; i++)
        fields[i].bits = flat->end - (midge_file_vector(file, fields[i].field).items - 4);
    fields[3].bits = tables_of((midge_flat_ref[]){signature(first, 0), signature(second, 1)}, 2);
    const uint8_t *root =
        midge_flat_finish(flat, midge_flat_table(flat, fields, MIDGE_COUNT(fields)), "TFL3");
    return (midge_string){(const char *)root, flat->used};
}

// Models ------------------------------------------------------------------------------------------

midge_string digits_model(void) {
    FILE *file = fopen(DIGITS_PATH, "rb");
    assert_non_null(file);
    const size_t size = fread(memory, 1, sizeof memory, file);
    fclose(file);
    return (midge_string){(const char *)memory, size};
}

midge_string layers_model(void) {
    const midge_shape image = {4, {1, 4, 4, 8}};
    start();
    const int32_t x = tensor(MIDGE_FLOAT32, image), features = tensor(MIDGE_FLOAT32, image);
    const int32_t filter = from_float16((midge_shape){4, {8, 3, 3, 8}});
    const int32_t bias = constant(MIDGE_FLOAT32, (midge_shape){1, {8}}, noise());
    midge_builder_node(builder, &(midge_test_node){"CONV_2D", MIDGE_TENSORS(x, filter, bias),
                                                   MIDGE_TENSORS(features),
                                                   OPTIONS({"stride_w", 1}, {"stride_h", 1}),
                                                   "Conv2DOptions"});
    const int32_t shifted = apply("ADD", MIDGE_TENSORS(features, bias), MIDGE_FLOAT32, image);
    const int32_t weights = sparse_weights();
    end(x, apply("FULLY_CONNECTED", MIDGE_TENSORS(shifted, weights, -1), MIDGE_FLOAT32,
                 (midge_shape){2, {16, 2}}));
    return finish_file(builder);
}

midge_string deep_model(void) {
    const midge_shape shape = {2, {1, 1}};
    start();
    const int32_t x = tensor(MIDGE_FLOAT32, shape);
    const int32_t weights = constant(MIDGE_FLOAT32, shape, (const float[]){-1});
    int32_t y = x;
    for (int layer = 0; layer < 40; layer++)
        y = apply("FULLY_CONNECTED", MIDGE_TENSORS(y, weights, -1), MIDGE_FLOAT32, shape);
    end(x, y);
    return finish_file(builder);
}

midge_string where_model(void) {
    const midge_shape column = {2, {1, 1}};
    start();
    const int32_t x = tensor(MIDGE_FLOAT32, row);
    const int32_t least = constant(MIDGE_FLOAT32, single, noise());
    const int32_t mask = apply("GREATER_EQUAL", MIDGE_TENSORS(x, least), MIDGE_BOOL, row);
    const int32_t places = apply("WHERE", MIDGE_TENSORS(mask), MIDGE_INT64, column);
    const int32_t chosen = apply("GATHER_ND", MIDGE_TENSORS(x, places), MIDGE_FLOAT32, single);
    const int32_t offset = from_float16(single);
    end(x, apply("ADD", MIDGE_TENSORS(chosen, offset), MIDGE_FLOAT32, single));
    return finish_file(builder);
}

midge_string growing_model(void) {
    start();
    const int32_t x = tensor(MIDGE_FLOAT32, row), y = tensor(MIDGE_FLOAT32, row);
    midge_builder_node(
        builder, &(midge_test_node){"WHILE", MIDGE_TENSORS(x), MIDGE_TENSORS(y),
                                    OPTIONS({"cond_subgraph_index", 1}, {"body_subgraph_index", 2}),
                                    "WhileOptions"});
    end(x, y);

    tensor(MIDGE_FLOAT32, row);
    const int32_t size = apply("SHAPE", MIDGE_TENSORS(x), MIDGE_INT32, single);
    const int32_t enough = constant(MIDGE_INT32, single, (const float[]){10});
    end(x, apply("LESS", MIDGE_TENSORS(size, enough), MIDGE_BOOL, single));

    tensor(MIDGE_FLOAT32, row);
    end(x, apply("CONCATENATION", MIDGE_TENSORS(x, x), MIDGE_FLOAT32, row));
    return finish_file(builder);
}

midge_string variable_model(void) {
    start();
    for (int is_get = 0; is_get < 2; is_get++) {
        const int32_t x = tensor(MIDGE_FLOAT32, row), y = tensor(MIDGE_FLOAT32, row);
        const int32_t handle = apply("VAR_HANDLE", NO_TENSORS, MIDGE_RESOURCE, (midge_shape){0});
        if (!is_get)
            node("ASSIGN_VARIABLE", MIDGE_TENSORS(handle, x), NO_TENSORS);
        const int32_t value = apply("READ_VARIABLE", MIDGE_TENSORS(handle), MIDGE_FLOAT32, row);
        node(is_get ? "CONCATENATION" : "MUL", MIDGE_TENSORS(x, value), MIDGE_TENSORS(y));
        end(x, y);
    }
    return finish_with_signatures("put", "get");
}

static int32_t table_handle(void) {
    const int32_t handle = tensor(MIDGE_RESOURCE, single);
    midge_builder_node(builder,
                       &(midge_test_node){"HASHTABLE", NO_TENSORS, MIDGE_TENSORS(handle),
                                          OPTIONS({"key_dtype", midge_type_in_file(MIDGE_STRING)},
                                                  {"value_dtype", midge_type_in_file(MIDGE_INT64)}),
                                          "HashtableOptions"});
    return handle;
}

midge_string table_model(void) {
    start();
    const int32_t words = tensor(MIDGE_STRING, row);
    midge_builder_node(builder, &(midge_test_node){"CALL_ONCE",
                                                   .options = OPTIONS({"init_subgraph_index", 1}),
                                                   "CallOnceOptions"});
    const int32_t table = table_handle(), otherwise = constant(MIDGE_INT64, single, (float[]){-1});
    end(words, apply("HASHTABLE_FIND", MIDGE_TENSORS(table, words, otherwise), MIDGE_INT64, row));

    const int32_t filled = table_handle(), keys = letters_of("dbca");
    const int32_t values = constant(MIDGE_INT64, row, (const float[]){4, 2, 3, 1});
    node("HASHTABLE_IMPORT", MIDGE_TENSORS(filled, keys, values), NO_TENSORS);
    midge_builder_end_subgraph(builder, NO_TENSORS, NO_TENSORS);
    return finish_file(builder);
}

midge_string delay_model(void) {
    const midge_shape rows = {2, {1, 1}};
    start();
    const int32_t x = tensor(MIDGE_INT16, rows), y = tensor(MIDGE_INT16, rows);
    midge_builder_node(builder, &(midge_test_node){"SignalDelay", MIDGE_TENSORS(x),
                                                   MIDGE_TENSORS(y), OPTIONS({"delay_length", 1})});
    end(x, y);
    return finish_file(builder);
}

midge_string custom_model(void) {
    start();
    const int32_t x = tensor(MIDGE_FLOAT32, row), offset = from_float16(single);
    end(x, apply("Sum", MIDGE_TENSORS(x, offset), MIDGE_FLOAT32, row));
    return finish_file(builder);
}

midge_string sums_model(void) {
    const midge_shape rows = {2, {1, 4}};
    start();
    const int32_t x = tensor(MIDGE_FLOAT32, rows), offsets = from_float16(rows);
    const int32_t sum = apply("ADD", MIDGE_TENSORS(x, offsets), MIDGE_FLOAT32, rows);
    const int32_t negated = apply("NEG", MIDGE_TENSORS(sum), MIDGE_FLOAT32, rows);
    end(x, apply("ADD", MIDGE_TENSORS(negated, negated), MIDGE_FLOAT32, rows));
    return finish_file(builder);
}

midge_string alternating_model(const char *name, int count) {
    start();
    const int32_t x = tensor(MIDGE_FLOAT32, row);
    int32_t y = x;
    for (int pair = 0; pair < count; pair++) {
        y = apply("NEG", MIDGE_TENSORS(y), MIDGE_FLOAT32, row);
        y = apply(name, MIDGE_TENSORS(y, y), MIDGE_FLOAT32, row);
    }
    end(x, y);
    return finish_file(builder);
}
