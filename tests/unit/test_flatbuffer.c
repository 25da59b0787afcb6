// The verifier and the accessors, on a small schema with every kind of field.

#include "unit.h"

#include "format/flatbuffer.h"

// table Leaf { weight: float = 3; }
// table Node { number: short = -5; name: string; items: [int]; leaf: Leaf; choice: Choice;
//              leaves: [Leaf]; }
// table Forest { nodes: [Node]; }
// union Choice { Leaf }
enum { LEAF, NODE, FOREST };
enum {
    WEIGHT = MIDGE_FIELD(LEAF, 0, MIDGE_FLOAT32, 3),
    NUMBER = MIDGE_FIELD(NODE, 0, MIDGE_INT16, -5),
    NAME = MIDGE_FIELD(NODE, 1, 0, 0),
    ITEMS = MIDGE_FIELD(NODE, 2, 0, 0),
    CHILD = MIDGE_FIELD(NODE, 3, 0, 0),
    CHOICE = MIDGE_FIELD(NODE, 5, 0, 0),
    LEAVES = MIDGE_FIELD(NODE, 6, 0, 0),
    NODES = MIDGE_FIELD(FOREST, 0, 0, 0),
};
static const midge_field_layout fields[] = {
    {MIDGE_LAYOUT_SCALAR, 4}, {MIDGE_LAYOUT_SCALAR, 2},    {MIDGE_LAYOUT_STRING, 0},
    {MIDGE_LAYOUT_VECTOR, 4}, {MIDGE_LAYOUT_TABLE, LEAF},  {MIDGE_LAYOUT_SCALAR, 1},
    {MIDGE_LAYOUT_UNION, 0},  {MIDGE_LAYOUT_TABLES, LEAF}, {MIDGE_LAYOUT_TABLES, NODE},
};
static const uint16_t table_starts[] = {0, 1, 8, 9}, union_starts[] = {0, 1};
static const uint8_t union_members[] = {LEAF};
static const midge_schema schema = {fields, table_starts, union_members, union_starts};

#define U16(value) (uint8_t)(value), (uint8_t)((uint16_t)(value) >> 8)
#define U32(value) U16(value), U16((uint32_t)(value) >> 16)

enum { VTABLE_AT = 4, TAG_AT = 30 };

// clang-format off
static const uint8_t sample[] = {
    U32(24),                                    //   0: the root
    U16(18), U16(28),                           //   4: its vtable
    U16(4), U16(8), U16(12), U16(16), U16(6), U16(20), U16(24), U16(0),
    U32(24 - 4), U16(-300), 1, 0,               //  24: the node, its number and its tag
    U32(104 - 32), U32(92 - 36), U32(72 - 40), U32(72 - 44), U32(52 - 48),
    U32(2), U32(72 - 56), U32(80 - 60),         //  52: the leaves
    U16(6), U16(8), U16(4), U16(0),             //  64: a vtable before its table
    U32(72 - 64), U32(0x3FC00000),              //  72: a leaf of weight 1.5
    U32(80 - 84),                               //  80: a leaf without fields
    U16(4), U16(4), U32(0),                     //  84: a vtable after its table
    U32(2), U32(7), U32(-8),                    //  92: the items
    U32(2), 'h', 'i', 0,                        // 104: the name
};
// clang-format on

static midge_error error;

static bool is_valid(const uint8_t *bytes, size_t size, uint32_t root) {
    return midge_flatbuffer_verify(bytes, size, &schema, root, &error) == MIDGE_OK;
}

static void every_field_reads_at_any_address(void **state) {
    (void)state;
    for (size_t offset = 0; offset < 4; offset++) {
        uint8_t *block = exact_block(offset + sizeof sample);
        const uint8_t *bytes = memcpy(block + offset, sample, sizeof sample);
        assert_true(is_valid(bytes, sizeof sample, NODE));
        const midge_table node = midge_flatbuffer_root(bytes);
        assert_int_equal(midge_table_integer(node, NUMBER), -300);
        assert_string_equal(midge_table_string(node, NAME), "hi");
        assert_int_equal(midge_table_vector(node, ITEMS).count, 2);
        assert_int_equal(midge_vector_int32(midge_table_vector(node, ITEMS), 1), -8);
        assert_true(midge_table_float(midge_table_child(node, CHILD), WEIGHT) == 1.5f);
        assert_ptr_equal(midge_table_member(node, CHOICE, &schema, WEIGHT).start, bytes + 72);
        assert_null(midge_table_member(node, CHOICE, &schema, NODES).start);
        const midge_vector leaves = midge_table_vector(node, LEAVES);
        assert_true(midge_table_float(midge_vector_table(leaves, 1), WEIGHT) == 3);
        free(block);
    }
}

static void absent_fields_have_their_defaults(void **state) {
    (void)state;
    uint8_t *older = exact_copy(sample, sizeof sample);
    older[VTABLE_AT] = 4;
    assert_true(is_valid(older, sizeof sample, NODE));
    const midge_table tables[] = {midge_flatbuffer_root(older), {NULL}};
    for (size_t i = 0; i < MIDGE_COUNT(tables); i++) {
        assert_int_equal(midge_table_integer(tables[i], NUMBER), -5);
        assert_string_equal(midge_table_string(tables[i], NAME), "");
        assert_null(midge_table_vector(tables[i], ITEMS).items);
        assert_null(midge_table_child(tables[i], CHILD).start);
        assert_null(midge_table_member(tables[i], CHOICE, &schema, WEIGHT).start);
    }
    free(older);
}

static void a_union_member_newer_than_the_schema_is_absent(void **state) {
    (void)state;
    uint8_t *newer = exact_copy(sample, sizeof sample);
    newer[TAG_AT] = 2;
    assert_true(is_valid(newer, sizeof sample, NODE));
    assert_null(midge_table_member(midge_flatbuffer_root(newer), CHOICE, &schema, WEIGHT).start);
    assert_true(midge_union_member(midge_flatbuffer_root(newer), CHOICE, &schema) < 0);
    free(newer);
}

static void every_truncation_is_refused(void **state) {
    (void)state;
    for (size_t size = 0; size < sizeof sample; size++) {
        uint8_t *bytes = exact_copy(sample, size);
        assert_false(is_valid(bytes, size, NODE));
        assert_int_equal(error.status, MIDGE_ERROR_MODEL);
        assert_contains(error.message, "truncated");
        free(bytes);
    }
}

static void assert_inside(const uint8_t *file, const void *part, size_t size) {
    const uint8_t *start = part;
    assert_true(!part || (start >= file && start + size <= file + sizeof sample));
}

// A read that strays shows under AddressSanitizer.
static void read_leaf(const uint8_t *file, midge_table leaf) {
    assert_inside(file, leaf.start, 4);
    (void)midge_table_float(leaf, WEIGHT);
}

static void read_node(const uint8_t *file) {
    const midge_table node = midge_flatbuffer_root(file);
    (void)midge_table_integer(node, NUMBER);
    const midge_vector name = midge_table_vector(node, NAME);
    const midge_vector items = midge_table_vector(node, ITEMS);
    const midge_vector leaves = midge_table_vector(node, LEAVES);
    assert_inside(file, name.items, name.count + (size_t)1);
    assert_true(strlen(midge_table_string(node, NAME)) <= name.count);
    assert_inside(file, items.items, items.count * sizeof(int32_t));
    read_leaf(file, midge_table_child(node, CHILD));
    read_leaf(file, midge_table_member(node, CHOICE, &schema, WEIGHT));
    for (uint32_t i = 0; i < leaves.count; i++)
        read_leaf(file, midge_vector_table(leaves, i));
}

static void whatever_damage_is_accepted_is_safe_to_read(void **state) {
    (void)state;
    size_t accepted = 0;
    for (size_t damage = 0; damage < 256 * sizeof sample; damage++) {
        uint8_t *bytes = exact_copy(sample, sizeof sample);
        bytes[damage / 256] = (uint8_t)damage;
        if (is_valid(bytes, sizeof sample, NODE)) {
            read_node(bytes);
            accepted++;
        }
        free(bytes);
    }
    assert_in_range(accepted, 2 * sizeof sample, 128 * sizeof sample);
}

// A forest whose nodes are all one node, whose leaves are all one leaf.
static bool is_valid_with_shared_parts(uint32_t count) {
    // The root, and a vtable each for the forest, the node and the leaf.
    const uint16_t head[] = {36, 0, 6, 8, 4, 18, 8, 0, 0, 0, 0, 0, 0, 4, 4, 4, 0, 0};
    const uint32_t vtables[] = {4, 10, 28};
    uint32_t *words = exact_block(sizeof head + (7 + 2 * (size_t)count) * sizeof *words);
    memcpy(words, head, sizeof head);
    uint32_t used = sizeof head / 4;
    for (size_t level = 0; level < MIDGE_COUNT(vtables); level++) {
        words[used] = 4 * used - vtables[level];
        used++;
        if (level + 1 == MIDGE_COUNT(vtables))
            break;
        words[used++] = 4;
        words[used++] = count;
        for (uint32_t left = count; left; left--)
            words[used++] = 4 * left;
    }
    const bool result = is_valid((const uint8_t *)words, used * sizeof *words, FOREST);
    free(words);
    return result;
}

static void a_small_file_cannot_describe_an_immense_tree(void **state) {
    (void)state;
    assert_true(is_valid_with_shared_parts(10));
    assert_false(is_valid_with_shared_parts(10000));
    assert_contains(error.message, "describes more");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_field_reads_at_any_address),
        cmocka_unit_test(absent_fields_have_their_defaults),
        cmocka_unit_test(a_union_member_newer_than_the_schema_is_absent),
        cmocka_unit_test(every_truncation_is_refused),
        cmocka_unit_test(whatever_damage_is_accepted_is_safe_to_read),
        cmocka_unit_test(a_small_file_cannot_describe_an_immense_tree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
