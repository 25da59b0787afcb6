"""`cpu` runs the nodes of int8 and int16 attention as one step, with the reference's bits."""

from dataclasses import replace

import numpy as np
import pytest

from rig import Case, Graph, Node, Quantization, Tensor, check, constant, run, serialize
from rig.elementwise import fed
from rig.library import ON_HEAP, interpreter
from rig.model import as_model

CHAINS = ["plain", "mask", "diamond", "scale and select", "floats"]
PATTERNS = [*CHAINS, "shared keys", "adjoints", "one query"]
NEAR_MISSES = ["scores kept", "weights kept", "weights transposed", "no product", "other rows"]


def attention(dtype, variant, queries=53, keys=37):
    random = np.random.default_rng(0)
    end, is_narrow = np.iinfo(dtype).max + 1, dtype == "int8"
    queries = 1 if variant == "one query" else queries
    nodes = []

    def spanning(reach, zero_point=0):
        return Quantization(reach / end, zero_point * is_narrow)

    def noise(shape, reach, zero_point=0):
        return fed(random.integers(-end, end, shape), dtype, spanning(reach, zero_point))

    def add(operator, inputs, quantization, result_type=dtype, **options):
        nodes.append(Node(operator, inputs, [Tensor(result_type, None, quantization)], **options))
        return nodes[-1].outputs[0]

    def reshape(x, *shape):
        return add("RESHAPE", [x, constant(shape)], x.quantization)

    flips = variant in ("adjoints", "one query")
    heads = 1 if variant == "shared keys" else 3
    q = noise((2, 3, 9, queries) if flips else (2, 3, queries, 9), 2, 5)
    k = noise((2, heads, keys, 9) if flips else (2, heads, 9, keys), 2, -7)
    v = noise((2, heads, 19, keys) if flips else (2, heads, keys, 19), 1, 3)
    x = scores = add("BATCH_MATMUL", [q, k], spanning(12, 9), adj_x=flips, adj_y=flips)
    if variant == "mask":
        x = add("ADD", [x, noise((2, 1, 1, keys), 8)], spanning(16, -4))
    if variant == "diamond":
        masked = add("ADD", [x, noise((keys,), 8)], spanning(16))
        x = add("SUB", [x, add("MUL", [masked, noise((keys,), 1)], spanning(8))], spanning(16))
    if variant == "scale and select":
        x = add("MUL", [x, constant(end // 2, dtype, spanning(1))], spanning(6))
        is_kept = fed(np.tri(queries, keys), "bool")
        x = add("SELECT_V2", [is_kept, x, constant(-end, dtype, spanning(6))], spanning(6))
    if variant == "floats":
        x = add("DEQUANTIZE", [x], None, "float32")
        x = add("MAXIMUM", [x, fed(random.normal(size=keys), "float32")], None, "float32")
        x = add("QUANTIZE", [x], spanning(10))
    shares = Quantization(2**-8, -128) if is_narrow else Quantization(2**-15)
    x = weights = add("SOFTMAX", [reshape(x, 6, queries, keys)], shares, beta=1.0)
    if variant == "other rows":
        x, v = reshape(x, 6 * queries, keys), noise((keys, 19), 1)
    else:
        x = reshape(x, 2, 3, queries, keys)
    is_transposed = variant == "weights transposed"
    if is_transposed:
        v = noise((queries, 19), 1)
    if variant != "no product":
        x = add("BATCH_MATMUL", [x, v], spanning(1, 2), adj_x=is_transposed, adj_y=flips)
    kept = {"scores kept": [scores], "weights kept": [weights]}.get(variant, [])
    return Graph(nodes, outputs=[x, *kept])


def kernels_of(graph, configuration=ON_HEAP):
    model, steps = as_model(graph), set()
    with interpreter(serialize(model), configuration) as net:
        net.invoke(model.feeds[0], steps)
    return {step.kernel for step in steps}


def check_against_reference(graph):
    [expected, *_] = run(graph, replace(ON_HEAP, backends="reference"))
    assert len(np.unique(expected[0])) > 10
    check(Case(graph, lambda _: expected))


@pytest.mark.parametrize("dtype", ["int8", "int16"])
@pytest.mark.parametrize("variant", PATTERNS + NEAR_MISSES)
def test_attention(dtype, variant):
    graph = attention(dtype, variant)
    assert ("vector_quantized_attention" in kernels_of(graph)) == (variant in PATTERNS)
    check_against_reference(graph)


@pytest.mark.parametrize("dtype", ["int8", "int16"])
@pytest.mark.parametrize(("queries", "keys"), [(20, 12), (7, 300)])
def test_short_and_long_rows(dtype, queries, keys):
    check_against_reference(attention(dtype, "mask", queries, keys))


def test_every_tensor_can_still_be_kept():
    configuration = replace(ON_HEAP, keep_all_tensors=True)
    assert "vector_quantized_attention" not in kernels_of(attention("int8", "mask"), configuration)
