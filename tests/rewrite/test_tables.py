import numpy as np

from rig import Node, Quantization, Tensor, constant
from rig.rewrite import Rewrite, rewrites

PATTERNS = ["float16", "one scale", "uint8", "row scales", "int4", "tied"]
NEAR_MISSES = ["row zero points", "column scales", "small table", "most rows", "gathered scales"]


@rewrites([*PATTERNS, *NEAR_MISSES], examples=2)
def test_rows_of_a_dequantised_table(draw, variant):
    rows, length = 20 if variant == "small table" else 2000, 33
    values = np.random.default_rng(draw.integer(0, 99)).integers(-8, 8, (rows, length))
    row_scales = np.linspace(0.01, 0.02, rows)
    stored = {
        "float16": lambda: constant(values / 7, "float16"),
        "one scale": lambda: constant(values, "int8", Quantization(0.1, 3)),
        "uint8": lambda: constant(values + 128, "uint8", Quantization(0.1, draw.choice(0, 130))),
        "int4": lambda: constant(values, "int4", Quantization(row_scales)),
        "row zero points": lambda: constant(values, "int8", Quantization(row_scales, values[:, 0])),
        "column scales": lambda: constant(
            values, "int8", Quantization(row_scales[:length], axis=1)
        ),
    }.get(variant, lambda: constant(values, "int8", Quantization(row_scales)))()
    count = rows if variant == "most rows" else draw.integer(1, 9)
    ids = draw.input("int32", (count,), low=0, high=rows - 1)
    table, picked = Tensor("float32", values.shape), Tensor("float32")
    gathers = variant == "gathered scales" or (variant in PATTERNS[:3] and draw.flag())
    nodes = [
        Node("DEQUANTIZE", [stored], [table]),
        Node("GATHER", [table, ids], [picked])
        if gathers
        else Node("EMBEDDING_LOOKUP", [ids, table], [picked]),
    ]
    if variant == "tied":
        nodes.append(Node("FULLY_CONNECTED", [picked, table, None], [Tensor("float32")]))
    return Rewrite(nodes, ["tables"] if variant in PATTERNS else [], 1e-5 * (variant == "tied"))
