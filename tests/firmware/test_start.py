"""What AllocateTensors and Invoke cost on a Cortex-M4, through the headers for TFLite Micro."""

import csv
import re
import struct
from typing import NamedTuple

import pytest

from firmware.test_compiled import FIRMWARE, has_fixed_shapes
from firmware.test_micro_facade import FACADE
from rig import Draw, Graph, Node, Quantization, Tensor, constant, firmware, serialize
from rig.firmware import HARNESS, M4
from rig.library import buffer_size

MOST_STACK = 1280
# These take more to allocate: one has a WHILE within a WHILE, and one makes the tables of an int16
# softmax.
LARGER_STACKS = {"litert_nested_while": 1856, "arm_ds_cnn_small_16x8": 1408}
MOST_INVOKE_STACK = 1344  # Layers on the reference kernels take the most.
BOARD_BYTES = 512 << 10  # Of flash, and of RAM.
SHARES = 4  # For workers to take in parallel.


class Costs(NamedTuple):
    instructions: int
    stack: int
    invoke_instructions: int
    invoke_stack: int
    arena: int


def build_start(folder, *sources):
    """Returns a function that allocates and invokes a model with some operators."""
    unused = folder / "unused.tflite"
    unused.write_bytes(b"0")
    image = firmware.build_on_facade(M4, HARNESS / "start.cc", unused, folder, sources=sources)

    def measure(file, operators, arena=BOARD_BYTES):
        names = f" {' '.join(operators)} ".encode()
        (folder / "job.bin").write_bytes(struct.pack("<II504s", len(file), arena, names) + file)
        image.start()
        return Costs(*struct.unpack("<5I", (folder / "result.bin").read_bytes()))

    return measure


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    return build_start(tmp_path_factory.mktemp("start"))


@pytest.fixture(scope="module")
def models(corpus):
    """The file and the operators of each model whose operators TFLite Micro has, by its name."""
    text = (FACADE / "tensorflow/lite/micro/kernels/micro_ops.def").read_text()
    names = re.findall(r"^MIDGE_MICRO_(?:OPERATOR|CUSTOM)\(\w+,\s+(\w+)", text, re.MULTILINE)
    known = {name.replace("_", ""): name for name in names}
    found = {}
    with (corpus / "models.tsv").open() as table:
        for row in csv.DictReader(table, delimiter="\t"):
            path = corpus / "models" / row["file"]
            names = re.sub("CUSTOM:|_", "", row["operators"]).upper().split(",")
            if path.exists() and path.stat().st_size <= BOARD_BYTES and known.keys() >= set(names):
                found[path.stem] = path.read_bytes(), [known[name] for name in names]
    return found


@pytest.mark.parametrize("share", range(SHARES))
def test_stack_on_the_corpus(start, models, share):
    costs = {
        name: start(file, operators)
        for name, (file, operators) in list(models.items())[share::SHARES]
        if has_fixed_shapes(file) and buffer_size(file, FIRMWARE) < BOARD_BYTES
    }
    assert len(costs) >= 3
    assert not {
        name: cost
        for name, cost in costs.items()
        if cost.stack > LARGER_STACKS.get(name, MOST_STACK) or cost.invoke_stack > MOST_INVOKE_STACK
    }


# TFLite Micro 90b983c2, by the method in docs/microcontrollers.md.
@pytest.mark.parametrize(
    ("name", "micros", "factor"),
    [("mlperf_kws_int8", 788_782, 2), ("mww_v2_okay_nabu", 1_000_000, 2.5)],
)
def test_instructions_beside_micros(start, models, name, micros, factor):
    assert start(*models[name]).instructions <= factor * micros


def test_the_wake_word_needs_no_more_arena_than_in_micro(start, models):
    assert start(*models["mww_v2_okay_nabu"], arena=19_124).arena <= 19_124


@pytest.mark.parametrize("name", ["mlperf_ad_int8", "mww_v2_okay_nabu", "tflm_hello_world_int8"])
def test_the_arena_that_was_used_is_enough(start, models, name):
    used = start(*models[name]).arena
    assert start(*models[name], arena=used).arena == used
    with pytest.raises(AssertionError, match="AllocateTensors failed"):
        start(*models[name], arena=used - 1)


def dense(draw, x, outputs, scale=0.05):
    weights = constant(draw.values("int8", (outputs, x.shape[-1])), "int8", Quantization(0.01))
    y = Tensor("int8", (1, outputs), Quantization(scale))
    return Node("FULLY_CONNECTED", [x, weights, None], [y])


def chain(count):
    draw, nodes = Draw.seeded(), []
    x = Tensor("int8", (1, 8), Quantization(0.05))
    for _ in range(count):
        nodes.append(dense(draw, nodes[-1].outputs[0] if nodes else x, 8))
    return nodes


def unrolled_lstm(steps, units=8):
    """13 nodes a step. As after a converter, no two curves have the same input scale."""
    draw, nodes = Draw.seeded(), []

    def add(operator, inputs, quantization, count=1, width=units, **options):
        outputs = [Tensor("int8", (1, width), quantization) for _ in range(count)]
        nodes.append(Node(operator, inputs, outputs, **options))
        return outputs if count > 1 else outputs[0]

    sequence = Tensor("int8", (1, steps * units), Quantization(0.05))
    state, cell = (Tensor("int8", (1, units), Quantization(0.05)) for _ in range(2))
    for step, x in enumerate(
        add("SPLIT", [constant(1), sequence], Quantization(0.05), steps, num_splits=steps)
    ):
        sums, rest = Quantization(0.05 + step / 1000), Quantization(0.02 + step / 1000)
        nodes += dense(draw, x, 4 * units), dense(draw, state, 4 * units)
        gates = add("ADD", [node.outputs[0] for node in nodes[-2:]], sums, width=4 * units)
        *gates, news = add("SPLIT", [constant(1), gates], sums, 4, num_splits=4)
        keep, take, show = (add("LOGISTIC", [g], Quantization(1 / 256, -128)) for g in gates)
        news = add("TANH", [news], Quantization(1 / 128))
        cell = add("ADD", [add("MUL", [keep, cell], rest), add("MUL", [take, news], rest)], rest)
        state = add("MUL", [show, add("TANH", [cell], Quantization(1 / 128))], rest)
    return nodes


@pytest.mark.parametrize(("make", "size", "most"), [(chain, 700, 40e6), (unrolled_lstm, 54, 48e6)])
def test_the_cost_of_allocating_is_linear(start, make, size, most):
    half, whole = (
        start(serialize(Graph(nodes)), {node.operator for node in nodes})
        for nodes in (make(size // 2), make(size))
    )
    assert whole.instructions < most
    assert whole.instructions < 2.2 * half.instructions
    assert whole.stack <= MOST_STACK
