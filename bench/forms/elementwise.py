"""Operators that compute each element of the output from one element of each input."""

from collections.abc import Iterator

from forms import Form, Shape, given, noise, spanning, spell, stored
from rig import Node, Quantization, Tensor

IMAGE = (1, 28, 28, 96)
TOKENS = (1, 128, 384)
PICTURE = (1, 128, 128, 3)
SMALL = (1, 250)
LARGE = (1, 160, 160, 64)

SAME = (IMAGE, IMAGE)
BROADCASTS = [
    (IMAGE, ()),
    (TOKENS, (384,)),
    (TOKENS, (1, 128, 1)),
    (PICTURE, (3,)),
    (PICTURE, (1, 128, 128, 1)),
    ((1, 12, 64, 64), (1, 1, 64, 64)),
    ((256, 1), (1, 200)),
    ((4, 6, 1, 16, 10), (4, 1, 12, 1, 10)),
]

ARITHMETIC = {
    "ADD": "float32 float16 int8 uint8 int16 int32 int64",
    "SUB": "float32 int8 uint8 int16 int32 int64",
    "MUL": "float32 float16 int8 uint8 int16 int32 int64 uint32 complex64",
    "DIV": "float32 uint8 int32",
    "SQUARED_DIFFERENCE": "float32 int8 int32",
    "MAXIMUM": "float32 int8 int16 int32 int64",
    "MINIMUM": "float32 int8 int32",
    "POW": "float32 int32",
    "ATAN2": "float32",
    "FLOOR_DIV": "float32 int32",
    "FLOOR_MOD": "float32 int32 int64",
    "BITWISE_XOR": "uint8 int32",
    "RIGHT_SHIFT": "int16 int32 uint32",
    "LOGICAL_AND": "bool",
    "LOGICAL_OR": "bool",
    "STABLEHLO_ADD": "float32 int32",
    "STABLEHLO_MULTIPLY": "float32",
    "STABLEHLO_MAXIMUM": "float32",
    "STABLEHLO_MINIMUM": "float32",
    "STABLEHLO_AND": "int32",
    "STABLEHLO_SHIFT_LEFT": "int32",
}
COMPARISONS = {
    "EQUAL": "float32 int8 int32 int64",
    "NOT_EQUAL": "float32 int32 bool",
    "LESS": "float32 int8 int32 int64",
    "LESS_EQUAL": "float32 int32",
    "GREATER": "float32 uint8 int32",
    "GREATER_EQUAL": "float32 int64",
}
# These are timed with every broadcast, and small and large too.
COMMONEST = {"ADD": "float32 int8 int32", "MUL": "float32 int8 int16", "LESS": "float32"}

# The stored values of the two inputs, where not all are valid or ordinary.
DOMAINS: dict[str, tuple[tuple[float, float] | None, tuple[float, float] | None]] = {
    "DIV": (None, (130, 250)),
    "FLOOR_DIV": (None, (1, 100)),
    "FLOOR_MOD": (None, (1, 100)),
    "POW": ((1, 9), (0, 4)),
    "RIGHT_SHIFT": (None, (0, 15)),
    "STABLEHLO_SHIFT_LEFT": ((0, 1000), (0, 15)),
    "SQUARED_DIFFERENCE int32": ((-1000, 1000), (-1000, 1000)),
}

FUNCTIONS = {
    "ABS": "float32 int8 int16 int32",
    "CEIL": "float32",
    "COS": "float32",
    "ELU": "float32 int8",
    "EXP": "float32 int8 int16",
    "FLOOR": "float32",
    "GELU": "float32 int8 int16",
    "HARD_SWISH": "float32 int8",
    "LEAKY_RELU": "float32 int8 int16",
    "LOG": "float32 int8 int16",
    "LOGICAL_NOT": "bool",
    "LOGISTIC": "float32 int8 uint8 int16",
    "NEG": "float32 int32 int64",
    "RELU": "float32 int8 int16",
    "RELU6": "float32 int8",
    "RELU_0_TO_1": "float32",
    "RELU_N1_TO_1": "float32",
    "ROUND": "float32",
    "RSQRT": "float32 int8 int16",
    "SIGN": "float32 float64 int32",
    "SIN": "float32",
    "SQRT": "float32 int8 int16",
    "SQUARE": "float32",
    "TANH": "float32 float16 int8 int16",
    "ZEROS_LIKE": "float32",
}
POSITIVE = {"float32": (0.01, 4), "int8": (1, 127), "int16": (100, 32767)}
FIXED_OUTPUTS = {
    ("LOGISTIC", "int8"): Quantization(2**-8, -128),
    ("LOGISTIC", "uint8"): Quantization(2**-8, 0),
    ("LOGISTIC", "int16"): Quantization(2**-15, 0),
    ("TANH", "int8"): Quantization(2**-7, 0),
    ("TANH", "int16"): Quantization(2**-15, 0),
}

CONVERSIONS = {
    "CAST": "float32:int32 int32:float32 int64:int32 int32:int64 int64:float32 float32:int64 "
    "bool:float32 bool:int32 float32:bool int32:bool uint8:float32 float32:uint8 int8:int32 "
    "float16:float32 float32:float16 float64:float32 float32:float64 bool:int64 int64:bool "
    "int32:float16 complex64:float32",
    "QUANTIZE": "float32:int8 float32:uint8 float32:int16 uint8:int8 int8:int8 int8:int16 "
    "int16:int8 int16:int16 int16:int32",
    "DEQUANTIZE": "int8:float32 uint8:float32 int16:float32 float16:float32",
    "COMPLEX_ABS": "complex64:float32",
    "REAL": "complex64:float32",
    "IMAG": "complex64:float32",
}


def binary(operator: str, dtype: str, shapes: tuple[Shape, Shape]) -> Node:
    keeps_scale = operator in ("MAXIMUM", "MINIMUM") or operator in COMPARISONS
    domains = DOMAINS.get(f"{operator} {dtype}") or DOMAINS.get(operator, (None, None))
    a = given(dtype, shapes[0], spanning(dtype), domains[0])
    b = given(dtype, shapes[1], spanning(dtype, 4 if keeps_scale else 3), domains[1])
    if operator in COMPARISONS:
        return Node(operator, [a, b], [Tensor("bool")])
    y = Tensor(dtype, None, spanning(dtype, 4 if keeps_scale else 7))
    options = {"pot_scale_int16": False} if operator in ("ADD", "SUB") else {}
    return Node(operator, [a, b], [y], **options)


def binary_forms() -> Iterator[Form]:
    for operator, dtypes in (ARITHMETIC | COMPARISONS).items():
        for dtype in dtypes.split():
            pairs: list[tuple[Shape, Shape]] = [SAME]
            if dtype in COMMONEST.get(operator, "").split():
                pairs += [*BROADCASTS, (SMALL, SMALL), (LARGE, LARGE)]
            elif operator.startswith("STABLEHLO") or operator == "ATAN2":
                pass  # They do not broadcast.
            elif operator in ("ADD", "SUB", "SQUARED_DIFFERENCE") or dtype == "float32":
                pairs += BROADCASTS[1:3]
            else:
                pairs += BROADCASTS[:1]
            for a, b in pairs:
                yield Form(
                    f"{operator} {dtype} {spell(a)} {spell(b)}", binary, operator, dtype, (a, b)
                )


def function(operator: str, dtype: str, shape: Shape, **options: object) -> Node:
    domain = POSITIVE[dtype] if operator in ("LOG", "SQRT", "RSQRT") else None
    x = given(dtype, shape, spanning(dtype), domain)
    y = Tensor(dtype, None, FIXED_OUTPUTS.get((operator, dtype), spanning(dtype, 5)))
    return Node(operator, [x], [y], **({"alpha": 0.2} if operator == "LEAKY_RELU" else options))


def silu(dtype: str) -> list[Node]:
    gate = function("LOGISTIC", dtype, IMAGE)
    gate.outputs[0].shape = IMAGE
    y = Tensor(dtype, None, spanning(dtype))
    return [gate, Node("MUL", [*gate.inputs, *gate.outputs], [y])]


def function_forms() -> Iterator[Form]:
    for operator, dtypes in FUNCTIONS.items():
        for dtype in dtypes.split():
            shapes = [IMAGE, SMALL, LARGE] if operator in ("LOGISTIC", "RELU") else [IMAGE]
            for shape in shapes:
                yield Form(f"{operator} {dtype} {spell(shape)}", function, operator, dtype, shape)
    name = spell(IMAGE)
    yield Form(f"GELU float32 {name} by tanh", function, "GELU", "float32", IMAGE, approximate=True)
    yield Form(
        f"FAKE_QUANT float32 {name}",
        function,
        "FAKE_QUANT",
        "float32",
        IMAGE,
        min=-3,
        max=3,
        num_bits=8,
    )
    for dtype in ("float32", "int8", "int16"):
        yield Form(f"LOGISTIC {dtype} {name} times its input", silu, dtype)


def conversion(operator: str, source: str, target: str, shape: Shape) -> Node:
    if operator == "CAST":
        return Node(operator, [given(source, shape, None, (0, 100))], [Tensor(target)])
    quantization = Quantization(1e-5, 0) if target == "int32" else spanning(target, 5)
    x = given(source, shape, spanning(source))
    return Node(operator, [x], [Tensor(target, None, quantization)])


def select(operator: str, dtype: str, *shapes: Shape) -> Node:
    values = [given(dtype, shape, spanning(dtype)) for shape in shapes[1:]]
    return Node(operator, [given("bool", shapes[0]), *values], [values[0].like()])


def prelu(dtype: str, shape: Shape) -> Node:
    slopes = stored(dtype, (1, 1, shape[-1]), spanning(dtype, 0.5))
    x = given(dtype, shape, spanning(dtype))
    return Node("PRELU", [x, slopes], [Tensor(dtype, None, spanning(dtype, 5))])


def power(exponent: float) -> Node:
    y = stored("float32", (), None, (exponent, exponent))
    return Node("POW", [given("float32", TOKENS, None, (0.01, 4)), y], [Tensor("float32")])


def add_n(dtype: str) -> Node:
    return Node("ADD_N", [given(dtype, IMAGE) for _ in range(4)], [Tensor(dtype)])


def by_channel(operator: str, shape: Shape, axis: int) -> Node:
    scales = Quantization(noise("float32", shape[axis:][:1], (0.02, 0.04)), 0, axis)
    if operator == "QUANTIZE":
        return Node(operator, [given("float32", shape)], [Tensor("int8", shape, scales)])
    return Node(operator, [given("int8", shape, scales)], [Tensor("float32")])


def forms() -> Iterator[Form]:
    yield from binary_forms()
    yield from function_forms()
    for operator, pairs in CONVERSIONS.items():
        for source, target in (pair.split(":") for pair in pairs.split()):
            name = f"{operator} {source} to {target} {spell(IMAGE)}"
            yield Form(name, conversion, operator, source, target, IMAGE)
    for dtype in ("float32", "int8", "int32", "int64"):
        yield Form(f"SELECT {dtype} {spell(IMAGE)}", select, "SELECT", dtype, IMAGE, IMAGE, IMAGE)
    for shapes in [
        (IMAGE, IMAGE, ()),
        ((1, 1, 64, 64), (1, 12, 64, 64), ()),
        ((1, 128, 1), TOKENS, TOKENS),
        ((1, 128, 128, 1), PICTURE, (3,)),
    ]:
        name = f"SELECT_V2 float32 {' '.join(map(spell, shapes))}"
        yield Form(name, select, "SELECT_V2", "float32", *shapes)
    for dtype in ("float32", "int8"):
        for shape in (IMAGE, PICTURE):
            yield Form(f"PRELU {dtype} {spell(shape)}", prelu, dtype, shape)
    for exponent in (2, 3, 0.5, 0.23):
        yield Form(f"POW float32 {spell(TOKENS)} constant {exponent}", power, exponent)
    for dtype in ("float32", "int32"):
        yield Form(f"ADD_N {dtype} 4 of {spell(IMAGE)}", add_n, dtype)
    for operator in ("QUANTIZE", "DEQUANTIZE"):
        for axis in (1, 2):
            name = f"{operator} int8 {spell(TOKENS)} with scales along axis {axis}"
            yield Form(name, by_channel, operator, TOKENS, axis)
