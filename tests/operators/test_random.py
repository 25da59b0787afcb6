"""The random operators: LiteRT's very numbers when seeded, and the right distributions."""

from math import erf, sqrt

import numpy as np
import pytest

from rig import (
    Case,
    Graph,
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
from rig.library import Configuration, interpreter

SAMPLES = 100_000
SEEDS = [{}, {"seed": 1, "seed2": 2}]


def draw_seeds(draw):
    return {"seed": draw.integer(-(2**40), 2**40) | 1, "seed2": draw.integer(0, 9) - 4}


@describe("RANDOM_UNIFORM RANDOM_STANDARD_NORMAL", "float32", examples=40)
def test_fill(draw, operator, dtype):
    shape = draw.shape(min_rank=1)
    if operator == "RANDOM_STANDARD_NORMAL":
        shape = (*shape[:-1], shape[-1] * 2)  # LiteRT writes whole pairs, even past the end.
    node = Node(operator, [draw.parameter(shape)], [Tensor(dtype)], **draw_seeds(draw))
    return Case(node, Oracle.BUILTIN)


@describe("MULTINOMIAL", "int32 int64", examples=50)
def test_multinomial(draw, operator, dtype):
    logits = draw.operand("float32", (draw.integer(1, 4), draw.channels()), low=-3, high=3)
    for values in logits.feeds:
        values[draw.rng.random(values.shape) < 0.1] = draw.choice(-np.inf, np.inf, np.nan)
        values[:, -1] = 0
    samples = draw.parameter(lambda: draw.integer(1, 30))
    node = Node(operator, [logits, samples], [Tensor(dtype)], **draw_seeds(draw))
    return Case(node, Oracle.BUILTIN, takes_outliers=False)  # One could be a row's only logit.


@describe("STABLEHLO_RNG_BIT_GENERATOR", "int32 int64 uint32 uint64", examples=60)
def test_bit_generator(draw, operator, dtype):
    algorithm = draw.choice("DEFAULT", "PHILOX", "THREEFRY")
    state = draw.input("uint64", (2 if algorithm == "THREEFRY" else draw.integer(2, 3),))
    if draw.one_in(4):
        state.feeds[0][1] = 2**64 - 2
    outputs = [state.like(state.shape), Tensor(dtype, draw.shape(empty=False))]
    return Case(Node(operator, [state], outputs, algorithm=algorithm), Oracle.BUILTIN)


def fill(operator, count=SAMPLES, **seeds):
    return Node(operator, [constant([count])], [Tensor("float32")], **seeds)


def assert_uniform_and_independent(shares):
    """Kolmogorov's statistic passes 1.95, and a normal one 3.3, once in a thousand samples."""
    count = len(shares)
    assert np.abs(np.sort(shares) - np.arange(count) / count).max() * sqrt(count) < 1.95
    for lag in (1, 2, 4, count // 2):
        assert abs(np.corrcoef(shares[lag:], shares[:-lag])[0, 1]) * sqrt(count - lag) < 3.3


@pytest.mark.parametrize("seeds", SEEDS)
def test_uniform_distribution(seeds):
    values = np.ravel(run(fill("RANDOM_UNIFORM", **seeds)))
    assert values.min() >= 0
    assert values.max() < 1
    assert_uniform_and_independent(values)


@pytest.mark.parametrize("seeds", SEEDS)
def test_normal_distribution(seeds):
    values = np.ravel(run(fill("RANDOM_STANDARD_NORMAL", SAMPLES + 1, **seeds)))
    assert_uniform_and_independent(np.array([(1 + erf(v / sqrt(2))) / 2 for v in values.tolist()]))


@pytest.mark.parametrize("seeds", SEEDS)
def test_multinomial_distribution(seeds):
    chances = np.array([0.5, 0.25, 0.15, 0.09, 0.01])
    logits = constant([[*np.log(chances) + 100, -np.inf]], "float32")
    drawn = np.ravel(
        run(Node("MULTINOMIAL", [logits, constant(SAMPLES)], [Tensor("int32")], **seeds))
    )
    assert drawn.max() == len(chances) - 1
    expected = chances * drawn.size
    # Chi-squared with four degrees of freedom passes this once in a thousand samples.
    assert np.sum((np.bincount(drawn) - expected) ** 2 / expected) < 18.47


def test_nodes_without_seeds_have_streams_of_their_own():
    first_run = run(Graph([fill("RANDOM_UNIFORM"), fill("RANDOM_UNIFORM")]))[0]
    assert_uniform_and_independent(np.ravel(first_run))


@pytest.mark.parametrize("operator", ["RANDOM_UNIFORM", "RANDOM_STANDARD_NORMAL", "MULTINOMIAL"])
def test_interpreters_on_the_heap_differ_without_seeds(operator):
    node = multinomial((1, 1000), 8) if operator == "MULTINOMIAL" else fill(operator, 8)
    assert len({run(node)[0][0].tobytes() for _ in range(5)}) == 5


@pytest.mark.parametrize("on_heap", [False, True])
def test_the_option_random_seed_decides_what_has_no_seeds(on_heap):
    def drawn(option, **seeds):
        configuration = Configuration(on_heap=on_heap, random_seed=option)
        return run(fill("RANDOM_UNIFORM", 8, **seeds), configuration)[0][0].tolist()

    assert drawn(1) == drawn(1) != drawn(2)
    assert drawn(1, seed=7) == drawn(2, seed=7)


def test_a_row_without_a_finite_logit_fails_the_run():
    logits = constant([[0, 1], [-np.inf, np.nan]], "float32")
    node = Node("MULTINOMIAL", [logits, constant(1)], [Tensor("int32")])
    assert_refused(node, "(MULTINOMIAL): row 1 has no finite logit", on_invoke=True)


def test_a_reset_starts_the_stream_again():
    with interpreter(serialize(fill("RANDOM_UNIFORM", 5, seed=7))) as net:
        first, second = net.invoke([]), net.invoke([])
        net.reset()
        assert np.array_equal(net.invoke([]), first)
        assert not np.array_equal(second, first)


def multinomial(shape, samples, dtype="int32"):
    logits = constant(np.zeros(shape), "float32")
    return Node("MULTINOMIAL", [logits, constant(samples)], [Tensor(dtype)])


@pytest.mark.parametrize(("rows", "samples"), [(0, 3), (3, 0)])
def test_no_samples(rows, samples):
    check(Case(multinomial((rows, 2), samples), lambda _: np.zeros((rows, samples), np.int32)))


def bit_generator(count, algorithm, dtype="uint32"):
    outputs = [Tensor("uint64"), Tensor(dtype, (4,))]
    state = constant([1] * count, "uint64")
    return Node("STABLEHLO_RNG_BIT_GENERATOR", [state], outputs, algorithm=algorithm)


@pytest.mark.parametrize(
    ("faulty", "cause"),
    [
        (fill("RANDOM_UNIFORM", -1), "negative extent"),
        (Node("RANDOM_UNIFORM", [constant([1] * 9)], [Tensor("float32")]), "rank 9"),
        (Node("RANDOM_UNIFORM", [constant([1])], [Tensor("int32")]), "expected float32"),
        (multinomial((3,), 1), "expected rank 2"),
        (multinomial((3, 0), 1), "no classes"),
        (multinomial((3, 2), -1), "negative extent"),
        (multinomial((3, 2), 1, "int8"), "expected int32"),
        (bit_generator(3, "THREEFRY"), "has 3 elements, expected 2"),
        (bit_generator(1, "PHILOX"), "expected 2 or 3"),
        (bit_generator(2, 3), "algorithm 3"),
        (bit_generator(2, "PHILOX", "uint8"), "32 or 64 bits"),
    ],
)
def test_refusal(faulty, cause):
    assert_refused(faulty, cause)
