"""Control flow, variables, tables, text, and the operators that only report a shape."""

from collections.abc import Callable, Iterator

import numpy as np

from forms import Form, Shape, given, spanning, spell, stored
from rig import Graph, Node, Tensor, constant
from rig.control import Block

STATE = (1, 256)
CACHE = (1, 64, 384)
ROUNDS = 100

_MICRO_ONLY = (
    "CIRCULAR_BUFFER TFLM_DECODE SignalDelay SignalEnergy SignalFftAutoScale SignalFilterBank "
    "SignalFilterBankLog SignalFilterBankSpectralSubtraction SignalFilterBankSquareRoot "
    "SignalFramer SignalIrfft SignalOverlapAdd SignalPCAN SignalRfft SignalStacker SignalWindow"
)
_OWN = "midge.attention midge.layer_norm midge.rms_norm midge.rotary midge.silu"
UNTIMED = {
    **dict.fromkeys(_MICRO_ONLY.split(), "LiteRT does not have it"),
    **dict.fromkeys(_OWN.split(), "it is Midge's own, and a file holds the nodes that it replaces"),
    "odml.scaled_dot_product_attention": "LiteRT does not have it as a custom operator",
    "DENSIFY": "its input is constant, so it does no work in a run",
}


def doubled(block: Block, x: Tensor) -> list[Tensor]:
    y = block.add(x, x)
    y.shape = x.shape
    return [y]


def negated(block: Block, x: Tensor) -> list[Tensor]:
    y = block.apply("NEG", x)
    y.shape = x.shape
    return [y]


def variable(block: Block, x: Tensor) -> list[Tensor]:
    block.initialize(state=stored("float32", x.shape or ()))
    y = block.add(block.read("state", x), x)
    block.assign("state", x)
    return [y]


CALLS: dict[str, Callable[[Block, Tensor], list[Tensor]]] = {
    "IF": lambda block, x: block.branch(given("bool", ()), doubled, negated, x),
    "STABLEHLO_CASE": lambda block, x: block.case(
        given("int32", (), None, (0, 1)), [doubled, negated], x
    ),
    "STABLEHLO_COMPOSITE": lambda block, x: block.composite(doubled, x),
    f"WHILE {ROUNDS} rounds": lambda block, x: block.repeat(
        given("int32", (), None, (ROUNDS, ROUNDS)), lambda body, _, y: negated(body, y), x
    ),
    "READ_VARIABLE with ASSIGN_VARIABLE VAR_HANDLE CALL_ONCE": variable,
}


def call(name: str, shape: Shape) -> Graph:
    block = Block()
    outputs = CALLS[name](block, given("float32", shape))
    return Graph(block.nodes, outputs=outputs)


def report(operator: str) -> Node:
    if operator == "BROADCAST_ARGS":
        return Node(
            operator,
            [given("int32", (3,), None, (1, 1)), given("int32", (2,), None, (2, 9))],
            [Tensor("int32")],
        )
    options = {"out_type": "INT32"} if operator == "SHAPE" else {}
    return Node(operator, [given("float32", CACHE)], [Tensor("int32")], **options)


def words(count: int, first: int = 0) -> list[bytes]:
    return [b"word%d" % number for number in range(first, first + count)]


def table() -> Graph:
    def opened() -> tuple[Tensor, Node]:
        handle = Tensor("resource", (1,))
        return handle, Node("HASHTABLE", [], [handle], key_dtype="string", value_dtype="int64")

    handle, opening = opened()
    entries = [constant(words(5000), "string"), stored("int64", (5000,))]
    filling = Graph([opening, Node("HASHTABLE_IMPORT", [handle, *entries], [])], [], [])
    handle, opening = opened()
    queries = Tensor("string", (256,), feeds=[np.array(words(256, 4800), object)])
    return Graph(
        [
            Node("CALL_ONCE", [], [], init_subgraph_index=filling),
            opening,
            Node("HASHTABLE_FIND", [handle, queries, constant([-1], "int64")], [Tensor("int64")]),
            Node("HASHTABLE_SIZE", [handle], [Tensor("int64")]),
        ]
    )


def skip_gram() -> Node:
    sentence = Tensor("string", (1,), feeds=[np.array([b" ".join(words(40))], object)])
    return Node("SKIP_GRAM", [sentence], [Tensor("string")], ngram_size=2, max_skip_size=2)


def random_bits() -> Node:
    state = given("uint64", (2,))
    outputs = [state.like(), Tensor("uint32", CACHE)]
    return Node("STABLEHLO_RNG_BIT_GENERATOR", [state], outputs, algorithm="THREEFRY")


def verify() -> Node:
    inputs = [given("int8", CACHE, spanning("int8")), given("float32", CACHE)]
    return Node("NumericVerify", inputs, [Tensor("float32")], tolerance=1000.0, log_if_failed=True)


def forms() -> Iterator[Form]:
    for name in CALLS:
        for shape in (STATE, CACHE):
            yield Form(f"{name} float32 {spell(shape)}", call, name, shape)
    for operator in ("SHAPE", "RANK", "BROADCAST_ARGS"):
        yield Form(operator, report, operator)
    yield Form("HASHTABLE_FIND 256 of 5000 with HASHTABLE HASHTABLE_IMPORT HASHTABLE_SIZE", table)
    yield Form("SKIP_GRAM 40 words", skip_gram)
    yield Form(f"STABLEHLO_RNG_BIT_GENERATOR uint32 {spell(CACHE)}", random_bits)
    yield Form(f"NumericVerify int8 {spell(CACHE)}", verify)
