// HASHTABLE, HASHTABLE_IMPORT, HASHTABLE_FIND and HASHTABLE_SIZE. A table maps strings to int64 or
// the reverse. It is filled once, and then looked up by binary search. Keys are sorted by their
// hashes first, so a search compares few keys, and stays quick even if all hashes are equal.
//
// A table lives in a state cell. The cell's `type` is the key type, dims[0] is the number of pairs
// and dims[1] the number of distinct keys. Its data has four parts: the int64 of each pair, the
// hash of each pair's key, the pair index of each distinct key in sorted order, and a string tensor
// with the string of each pair.

#include <string.h>

#include "base/sort.h"
#include "ops/control/resource.h"

typedef struct {
    midge_tensor keys;
    midge_tensor values;
    uint32_t *hashes;
    uint32_t *order;
    uint32_t size;
} table;

static midge_type other_type(midge_type type) {
    return type == MIDGE_STRING ? MIDGE_INT64 : MIDGE_STRING;
}

static size_t strings_offset(size_t pairs) {
    return pairs * (sizeof(int64_t) + 2 * sizeof(uint32_t));
}

static table table_in(const midge_cell *cell) {
    const size_t pairs = (size_t)cell->dims[0], offset = strings_offset(pairs);
    uint8_t *data = cell->data;
    const midge_tensor numbers = {
        .type = MIDGE_INT64, .data = data, .bytes = pairs * sizeof(int64_t)};
    const midge_tensor strings = {
        .type = MIDGE_STRING, .data = data + offset, .bytes = cell->bytes - offset};
    const bool by_string = cell->type == MIDGE_STRING;
    uint32_t *hashes = (void *)(data + numbers.bytes);
    return (table){by_string ? strings : numbers, by_string ? numbers : strings, hashes,
                   hashes + pairs, (uint32_t)cell->dims[1]};
}

static uint32_t hash_key(const midge_tensor *keys, size_t index) {
    if (keys->type == MIDGE_INT64)
        return (uint32_t)midge_load_integer(MIDGE_INT64, keys->data, index);
    return midge_hash_string(MIDGE_EMPTY_HASH, midge_string_at(keys, index));
}

// Binary search works with any consistent order, so strings compare by size first, which is
// fastest.
static int compare_keys(const midge_tensor *a, size_t in_a, const midge_tensor *b, size_t in_b) {
    if (a->type == MIDGE_INT64) {
        const int64_t x = midge_load_integer(MIDGE_INT64, a->data, in_a);
        const int64_t y = midge_load_integer(MIDGE_INT64, b->data, in_b);
        return MIDGE_COMPARE(x, y);
    }
    const midge_string x = midge_string_at(a, in_a), y = midge_string_at(b, in_b);
    return x.size == y.size ? memcmp(x.bytes, y.bytes, x.size) : MIDGE_COMPARE(x.size, y.size);
}

// Compares the key of a pair with keys[index], which has this hash.
static inline int compare_with_pair(const table *self, uint32_t pair, const midge_tensor *keys,
                                    size_t index, uint32_t hash) {
    return self->hashes[pair] == hash ? compare_keys(&self->keys, pair, keys, index)
                                      : MIDGE_COMPARE(self->hashes[pair], hash);
}

static midge_status prepare_hashtable(midge_node *node) {
    const midge_type key_type =
        (midge_type)(midge_option(node, TFL_HASHTABLE_OPTIONS_KEY_DTYPE) + 1);
    const int32_t value_type = midge_option(node, TFL_HASHTABLE_OPTIONS_VALUE_DTYPE) + 1;
    if ((key_type != MIDGE_STRING && key_type != MIDGE_INT64) ||
        value_type != (int32_t)other_type(key_type))
        return midge_unsupported(node, "maps %s to %s, expected string to int64 or the reverse",
                                 midge_type_name(key_type),
                                 midge_type_name((midge_type)value_type));

    midge_state *state = node->graph->settings->state;
    const uint32_t id = (uint32_t)midge_option(node, TFL_HASHTABLE_OPTIONS_TABLE_ID);
    uint32_t number;
    if (!midge_state_find(state, (midge_cell_key){MIDGE_CELL_TABLE, MIDGE_NO_SUBGRAPH, id},
                          &number))
        return MIDGE_ERROR_MEMORY;
    midge_cell *cell = midge_state_cell(state, number);
    cell->is_elastic = true;
    if (!cell->type)
        cell->type = (uint8_t)key_type;
    return midge_give_handle(node, number);
}

static midge_status await_table(midge_node *node, midge_cell **cell) {
    MIDGE_TRY(midge_node_await_run(node, "uses a hash table"));
    return midge_read_handle(node, MIDGE_CELL_TABLE, cell);
}

// For a node whose other inputs are keys and values.
static midge_status await_pairs(midge_node *node, midge_cell **cell, midge_tensor *keys,
                                midge_tensor *values) {
    MIDGE_TRY(midge_expect_type(node, values, other_type(keys->type)));
    MIDGE_TRY(await_table(node, cell));
    MIDGE_TRY(midge_expect_type(node, keys, (midge_type)(*cell)->type));
    MIDGE_TRY(midge_node_read(node, keys));
    return midge_node_read(node, values);
}

// Filling -----------------------------------------------------------------------------------------

static int compare_pairs(const void *argument, uint32_t a, uint32_t b) {
    const table *self = argument;
    return compare_with_pair(self, a, &self->keys, b, self->hashes[b]);
}

// Sorts the keys and returns the number of distinct ones. Among duplicates, the first is kept.
static int32_t sort_keys(const table *self, uint32_t pairs) {
    for (uint32_t i = 0; i < pairs; i++)
        self->hashes[i] = hash_key(&self->keys, i);
    midge_argsort(self->order, pairs, compare_pairs, self);
    int32_t size = 0;
    for (uint32_t i = 0; i < pairs; i++) {
        if (i == 0 || compare_pairs(self, self->order[size - 1], self->order[i]))
            self->order[size++] = self->order[i];
    }
    return size;
}

static midge_status prepare_import(midge_node *node) {
    midge_tensor keys = midge_node_input(node, 1), values = midge_node_input(node, 2);
    const int32_t pairs = midge_shape_count(&keys.shape);
    MIDGE_TRY(midge_expect_count(node, &values, pairs));
    midge_cell *cell;
    MIDGE_TRY(await_pairs(node, &cell, &keys, &values));
    midge_node_finish(node);
    if (cell->data)
        return MIDGE_OK;

    const uint64_t bytes =
        (uint64_t)keys.bytes + values.bytes + (uint64_t)pairs * 2 * sizeof(uint32_t);
    if (bytes > MIDGE_MAX_TENSOR_BYTES)
        return midge_unsupported(node, "is past the limit of 2 GiB for a hash table");
    if (!midge_state_allocate(node->graph->settings->state, cell, (size_t)bytes))
        return MIDGE_ERROR_MEMORY;
    cell->dims[0] = pairs;
    cell->dims[1] = 0;
    if (pairs == 0)
        return MIDGE_OK;
    const table self = table_in(cell);
    memcpy(self.keys.data, keys.data, keys.bytes);
    memcpy(self.values.data, values.data, values.bytes);
    cell->dims[1] = sort_keys(&self, (uint32_t)pairs);
    return MIDGE_OK;
}

// Searching ---------------------------------------------------------------------------------------

typedef struct {
    table table;
    midge_tensor queries;
    midge_tensor fallback;
} search;

// Looks up a query. Returns the tensor that holds the answer, and its index in *element. A missing
// key gives element 0 of the fallback.
static const midge_tensor *answer(const search *self, size_t query, size_t *element) {
    const uint32_t hash = hash_key(&self->queries, query);
    for (uint32_t low = 0, high = self->table.size; low < high;) {
        const uint32_t middle = (low + high) / 2;
        const uint32_t pair = self->table.order[middle];
        const int order = compare_with_pair(&self->table, pair, &self->queries, query, hash);
        if (order == 0) {
            *element = pair;
            return &self->table.values;
        }
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    *element = 0;
    return &self->fallback;
}

static midge_string string_answer(const void *self, size_t query) {
    size_t element;
    const midge_tensor *source = answer(self, query, &element);
    return midge_string_at(source, element);
}

static midge_status prepare_find(midge_node *node) {
    search self = {.queries = midge_node_input(node, 1), .fallback = midge_node_input(node, 2)};
    const midge_shape *shape = &self.queries.shape;
    const size_t count = (size_t)midge_shape_count(shape);
    if (count && midge_shape_count(&self.fallback.shape) == 0)
        return midge_invalid_tensor(node, &self.fallback, "is empty, expected a default value");
    MIDGE_TRY(midge_node_set_output(node, 0, self.fallback.type, shape));
    midge_cell *cell;
    MIDGE_TRY(await_pairs(node, &cell, &self.queries, &self.fallback));
    if (!cell->data)
        return midge_invalid(node, "searches a hash table that nothing has filled");
    self.table = table_in(cell);
    if (self.fallback.type == MIDGE_STRING)
        return midge_give_strings(node, 0, shape, string_answer, &self);

    void *numbers;
    MIDGE_TRY(midge_node_give_output(node, 0, MIDGE_INT64, shape, 0, &numbers));
    for (size_t i = 0, element; i < count; i++) {
        const midge_tensor *source = answer(&self, i, &element);
        ((int64_t *)numbers)[i] = midge_load_integer(MIDGE_INT64, source->data, element);
    }
    return MIDGE_OK;
}

static midge_status prepare_size(midge_node *node) {
    midge_cell *cell;
    MIDGE_TRY(await_table(node, &cell));
    int64_t size = cell->data ? table_in(cell).size : 0;
    const midge_tensor value = {
        .type = MIDGE_INT64, .shape = {1, {1}}, .data = &size, .bytes = sizeof size};
    return midge_give_copy(node, 0, &value);
}

// Limits of HASHTABLE, HASHTABLE_IMPORT, HASHTABLE_FIND, HASHTABLE_SIZE: a table maps string to
// int64 or the reverse, and needs the heap. Only its first import counts, until a reset.
static const midge_op_def hashtable_def = {
    TFL_OP_HASHTABLE, {0, 0, 1}, .prepare = prepare_hashtable};
static const midge_op_def import = {TFL_OP_HASHTABLE_IMPORT,
                                    {3, 3, 0},
                                    .data_input = 1,
                                    .has_effects = true,
                                    .prepare = prepare_import};
static const midge_op_def find_def = {TFL_OP_HASHTABLE_FIND,
                                      {3, 3, 1},
                                      .data_input = 1,
                                      .has_effects = true,
                                      .prepare = prepare_find};
static const midge_op_def size_def = {
    TFL_OP_HASHTABLE_SIZE, {1, 1, 1}, .has_effects = true, .prepare = prepare_size};

enum { KEY_TYPES = MIDGE_SET(MIDGE_STRING) | MIDGE_SET(MIDGE_INT64) };

const midge_operator midge_op_hashtable = {&hashtable_def};
const midge_operator midge_op_hashtable_import = {&import, KEY_TYPES};
const midge_operator midge_op_hashtable_find = {&find_def, KEY_TYPES};
const midge_operator midge_op_hashtable_size = {&size_def, MIDGE_SET(MIDGE_RESOURCE)};
