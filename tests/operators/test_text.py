"""Hash tables, and the operators that hash or split text."""

import numpy as np
import pytest

from rig import (
    Case,
    Graph,
    MidgeError,
    Node,
    Oracle,
    Tensor,
    assert_refused,
    check,
    constant,
    describe,
    run,
    serialize,
)
from rig.c_api import midge
from rig.control import fed
from rig.library import interpreter

OTHER_TYPE = {"string": "int64", "int64": "string"}


def open_table(key_type, table_id=7):
    handle = Tensor("resource", (1,))
    options = {"key_dtype": key_type, "value_dtype": OTHER_TYPE[key_type]}
    return handle, Node("HASHTABLE", [], [handle], table_id=table_id, **options)


def fill_table(keys, values, table_id=7):
    handle, opening = open_table(keys.dtype, table_id)
    return [opening, Node("HASHTABLE_IMPORT", [handle, keys, values], [])]


@describe("HASHTABLE HASHTABLE_IMPORT HASHTABLE_FIND HASHTABLE_SIZE", "string int64", examples=24)
def test_hash_table(draw, operator, key_type):
    value_type = OTHER_TYPE[key_type]
    vocabulary = draw.values(key_type, (draw.integer(1, 40),))
    nodes = []
    for table_id in range(draw.integer(1, 2)):
        count = draw.integer(1, 30)
        keys = constant(draw.rng.choice(vocabulary, count), key_type)
        if draw.flag():
            filling = Graph(fill_table(keys, draw.constant(value_type, (count,)), table_id))
            nodes.append(Node("CALL_ONCE", [], [], init_subgraph_index=filling))
        else:
            nodes += fill_table(keys, draw.input(value_type, (count,)), table_id)

        handle, opening = open_table(key_type, table_id)
        shape = draw.shape(min_rank=1, max_rank=3, empty=False)
        queries = fed(key_type, *draw.rng.choice(vocabulary, (2, *shape)))
        nodes += [
            opening,
            Node(
                "HASHTABLE_FIND",
                [handle, queries, draw.operand(value_type, (1,))],
                [Tensor(value_type)],
            ),
            Node("HASHTABLE_SIZE", [handle], [Tensor("int64")]),
        ]
    return Case(nodes, Oracle.BUILTIN, dynamic=True)


def find(key_type, queries, fallback):
    handle, opening = open_table(key_type)
    return [opening, Node("HASHTABLE_FIND", [handle, queries, fallback], [fallback.like()])]


def test_a_reset_empties_a_table():
    values = fed("int64", [1], [2])
    nodes = fill_table(constant([b"a"], "string"), values)
    nodes += find("string", constant([b"a", b"b"], "string"), constant(-1, "int64"))
    with interpreter(serialize(nodes)) as net:
        results = [net.invoke([feed]) for feed in values.feeds]
        midge().midge_reset(net.handle)
        results.append(net.invoke(values.feeds[1:]))
    assert [found.tolist() for (found,) in results] == [[1, -1], [1, -1], [2, -1]]


@pytest.mark.parametrize(
    ("key_type", "keys", "values", "fallback"),
    [
        ("string", [b"costarring", b"liquid", b"declinate", b"macallums"], [1, 2, 3], -1),
        ("int64", [5, 5 + 2**32, 7, 7 - 2**32], [b"a", b"b", b"c"], b"none"),
    ],
)
def test_keys_with_the_same_hash_are_told_apart(key_type, keys, values, fallback):
    value_type = OTHER_TYPE[key_type]
    nodes = fill_table(constant(keys[:3], key_type), constant(values, value_type))
    nodes += find(key_type, constant(keys, key_type), constant([fallback], value_type))
    assert run(nodes)[1][0].tolist() == [*values, fallback]


def test_an_empty_table_has_only_the_default():
    nodes = fill_table(constant([], "string"), constant([], "int64"))
    nodes += find("string", constant([b""], "string"), constant(-1, "int64"))
    assert run(nodes)[1][0].tolist() == [-1]


def test_misused_tables_are_refused():
    word, number = constant([b"a"], "string"), constant([1], "int64")
    assert_refused(find("string", word, word), "has type string, expected int64")
    assert_refused(find("string", word, constant([], "int64")), "expected a default value")
    assert_refused(fill_table(word, constant([1, 2], "int64")), "expected 1")
    floats = Node("HASHTABLE", [], [Tensor("resource")], key_dtype="int64", value_dtype="float32")
    assert_refused(floats, "maps int64 to float32")
    assert_refused(find("string", word, number), "nothing has filled", on_invoke=True)
    assert_refused(find("int64", word, number), "has type string, expected int64", on_invoke=True)


@pytest.mark.parametrize("dtype", ["int8", "int16", "int64"])
def test_the_handle_of_a_table_has_the_type_of_one(dtype):
    inputs = [constant(0, dtype), constant([b"key"], "string"), constant([0], "int64")]
    find = Node("HASHTABLE_FIND", inputs, [Tensor("int64")])
    assert_refused(find, f"has type {dtype}, expected resource", on_invoke=True)


@describe("HASHTABLE_LOOKUP", "float32 uint8 int64 string")
def test_hashtable_lookup(draw, operator, dtype):
    count = draw.integer(1, 20)
    keys = constant(np.sort(draw.values("int32", (count,), -15, 15)))
    row = () if dtype == "string" else draw.shape(max_rank=3, empty=False)
    rows = draw.operand(dtype, (count, *row), draw.quantization(dtype, zero_point=0))
    queries = draw.input("int32", (draw.integer(1, 12),), low=-16, high=16)
    node = Node(operator, [queries, keys, rows], [rows.like(), Tensor("uint8")])
    return Case(node, dynamic=dtype == "string")


@pytest.mark.parametrize("rows", [constant([4, 5]), constant([b"a", b"b"], "string")])
@pytest.mark.parametrize("keys", [constant([2, 1]), fed("int32", [2, 1], [2, 1])])
def test_hashtable_lookup_refuses_keys_out_of_order(keys, rows):
    node = Node("HASHTABLE_LOOKUP", [constant([2]), keys, rows], [rows.like(), Tensor("uint8")])
    assert_refused(node, "key 1 is out of ascending order", on_invoke=bool(keys.feeds))


def test_hashtable_lookup_takes_keys_that_are_far_apart():
    keys = [-(2**31), 0, 2**31 - 1]
    inputs = [fed("int32", keys, keys), constant(keys), constant([4, 5, 6])]
    node = Node("HASHTABLE_LOOKUP", inputs, [Tensor("int32"), Tensor("uint8")])
    check(Case(node, lambda values: [np.int32([4, 5, 6]), np.uint8([1, 1, 1])]))


@describe("LSH_PROJECTION", "uint8 int32 float32 string")
def test_lsh_projection(draw, operator, dtype):
    seeds = draw.operand("float32", (draw.integer(1, 4), draw.integer(1, 28)))
    count = draw.integer(1, 5)
    items = draw.input(dtype, (count, draw.integer(1, 50)) if draw.flag() else (count,))
    weights = [draw.operand("float32", (count,))] * draw.flag()
    kind = draw.choice("SPARSE", "DENSE")
    return Node(operator, [seeds, items, *weights], [Tensor("int32")], type=kind)


def test_lsh_projection_hashes_rows_of_every_length(draw):
    seeds = draw.constant("float32", (1, 32))
    check(
        [
            Node(
                "LSH_PROJECTION",
                [seeds, draw.input("uint8", (2, size))],
                [Tensor("int32")],
                type="SPARSE",
            )
            for size in range(1, 200)
        ]
    )


def test_bad_projections_are_refused(draw):
    def project(bits, rows, kind="DENSE"):
        inputs = [draw.constant("float32", (1, bits)), draw.input("int32", (rows,))]
        return Node("LSH_PROJECTION", inputs, [Tensor("int32")], type=kind)

    assert_refused(project(33, 1), "expected at most 32")
    assert_refused(project(8, 0), "has no rows to hash")
    assert_refused(project(8, 1, "UNKNOWN"), "expected sparse or dense")


@describe("SKIP_GRAM", "string", examples=150)
def test_skip_gram(draw, operator, dtype):
    def sentence():
        return [bytes(draw.rng.choice(list(b"abc\xff\0   \t\n"), draw.integer(0, 24)).tolist())]

    return Node(
        operator,
        [fed(dtype, sentence(), sentence())],
        [Tensor(dtype)],
        ngram_size=draw.integer(-1, 4),
        max_skip_size=draw.choice(0, 1, 2, -1, 2**31 - 1),
        include_all_ngrams=draw.flag(),
    )


def test_skip_gram_takes_one_sentence():
    node = Node("SKIP_GRAM", [constant([b"a b", b"c"], "string")], [Tensor("string")], ngram_size=1)
    assert_refused(node, "has shape [2], expected one sentence")


def test_skip_gram_works_in_proportion_to_its_output():
    def grams(word_count, size):
        sentence = b" ".join([b"w" * 1000] * word_count)
        inputs = [fed("string", [sentence], [sentence])]
        return run(Node("SKIP_GRAM", inputs, [Tensor("string")], ngram_size=size, max_skip_size=99))

    assert grams(100, 99)[0][0].shape == (100,)
    with pytest.raises(MidgeError, match="past the limit of 2 GiB"):
        grams(100, 50)
