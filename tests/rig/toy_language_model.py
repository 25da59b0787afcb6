"""A tiny transformer with random weights, in NumPy and in each form that exporters give it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rig.containers import EXECUTOR_METADATA, MODEL, Section, protobuf
from rig.dtypes import Array, Shape
from rig.model import Graph, Model, Node, Tensor, constant
from rig.writer import serialize

HEADS, CACHE_HEADS = 4, 2
GROUP = HEADS // CACHE_HEADS
PADDING = 1
RING, WINDOW = 20, 17


@dataclass(frozen=True)
class Toy:
    vocabulary: int = 260
    context: int = 80
    head_size: int = 4
    layers: int = 2
    prefill_lengths: Sequence[int] = (16,)
    mask_type: str | None = "float32"  # With None, the model makes its own mask.
    logits_type: str = "float32"
    positions_first: bool = False  # The older layout of caches: [1, context, heads, head size].
    has_embedders: bool = False
    has_range_input: bool = False  # The cache is written where param_tensor says.
    has_ring: bool = False  # The first layer has a sliding window, in a ring buffer.
    padding: int = PADDING  # A ring buffer and a state leave this token out.
    has_state: bool = False  # The logits add up all tokens, in a state as wide as the context.
    is_fixed: bool = False  # A constant has a row for each token, so a prefill cannot be shortened.

    @property
    def width(self) -> int:
        return HEADS * self.head_size

    @cached_property
    def weights(self) -> dict[str, Array]:
        rng = np.random.default_rng(0)
        shapes = {"tokens": self.vocabulary, "positions": self.context, "head": self.vocabulary}
        for layer in range(self.layers):
            cached = CACHE_HEADS * self.head_size
            shapes |= {f"q{layer}": self.width, f"k{layer}": cached, f"v{layer}": cached}
        return {
            name: rng.normal(0, 0.5, (rows, self.width)).astype(np.float32)
            for name, rows in shapes.items()
        }

    def logits(self, tokens: Sequence[int]) -> Array:
        """The logits after the last token, computed in float64 and with no cache."""
        w, count = self.weights, len(tokens)
        x = w["tokens"][list(tokens)].astype(np.float64) + w["positions"][:count]
        distance = np.arange(count)[:, None] - np.arange(count)
        for layer in range(self.layers):
            q, k, v = (
                (x @ w[f"{name}{layer}"].T).reshape(count, -1, self.head_size) for name in "qkv"
            )
            scores = np.einsum("qhd,khd->hqk", q, k.repeat(GROUP, 1))
            window = WINDOW if self.has_ring and layer == 0 else count
            scores[:, (distance < 0) | (distance >= window)] = -np.inf
            shares = np.exp(scores - scores.max(-1, keepdims=True))
            shares /= shares.sum(-1, keepdims=True)
            x += np.tanh(np.einsum("hqk,khd->qhd", shares, v.repeat(GROUP, 1))).reshape(count, -1)
        return np.asarray(w["head"] @ x[-1] + self.has_state * sum(tokens) / self.vocabulary)

    def greedy(self, prompt: Sequence[int], count: int) -> list[int]:
        tokens = list(prompt)
        for _ in range(count):
            tokens.append(int(self.logits(tokens).argmax()))
        return tokens[len(prompt) :]

    def model(self) -> Model:
        tables = {name: constant(values, "float32") for name, values in self.weights.items()}
        signatures = {f"prefill_{n}": n for n in self.prefill_lengths} | {"decode": 1}
        return Model(*(_Signature(self, tables, n).graph(key) for key, n in signatures.items()))

    def sections(self) -> list[Section]:
        sections = [Section(MODEL, serialize(self.model()), "tf_lite_prefill_decode")]
        # The main model adds the two embeddings.
        for name, share in {"embedder": 0.75, "per_layer_embedder": 0.25}.items():
            table = constant(self.weights["tokens"] * share, "float32")
            token, row = Tensor("int32", (1, 1)), Tensor("float32", (1, 1, self.width))
            if self.has_embedders:
                file = serialize(Node("GATHER", [table, token], [row]))
                sections.append(Section(MODEL, file, f"tf_lite_{name}"))
        if self.has_ring:
            sections.append(Section(EXECUTOR_METADATA, protobuf({1: {3: {3: WINDOW}}})))
        return sections


class _Signature:
    def __init__(self, toy: Toy, tables: dict[str, Tensor], length: int) -> None:
        self.toy, self.tables, self.n = toy, tables, length
        self.nodes: list[Node] = []
        self.outputs: list[Tensor] = []
        self.tokens = Tensor("int32", (1, length), name="tokens")
        self.positions = Tensor("int32", (length,), name="input_pos")

    def add(self, operator: str, shape: Shape, *inputs: Tensor | None, **options: Any) -> Tensor:
        output = Tensor(options.pop("dtype", "float32"), shape)
        self.nodes.append(Node(operator, inputs, [output], **options))
        return output

    def reshape(self, x: Tensor, *shape: int) -> Tensor:
        return self.add("RESHAPE", shape, x, constant(shape), dtype=x.dtype)

    def transpose(self, x: Tensor, *order: int) -> Tensor:
        return self.add("TRANSPOSE", tuple(np.take(x.shape or (), order)), x, constant(order))

    def project(self, x: Tensor, name: str) -> Tensor:
        table = self.tables[name]
        shape = (1, self.n, len(self.toy.weights[name]))
        return self.add("FULLY_CONNECTED", shape, x, table, None, keep_num_dims=True)

    def embed(self) -> Tensor:
        shape = (1, self.n, self.toy.width)
        if self.toy.has_embedders:
            names = "embeddings", "per_layer_embeddings"
            x = self.add("ADD", shape, *(Tensor("float32", shape, name=name) for name in names))
        else:
            x = self.add("GATHER", shape, self.tables["tokens"], self.tokens)
        if self.toy.is_fixed:
            x = self.add("MUL", shape, x, constant(np.ones((self.n, 1)), "float32"))
        places = self.add("GATHER", shape[1:], self.tables["positions"], self.positions)
        return self.add("ADD", shape, x, places)

    def mask(self, name: str, width: int) -> Tensor:
        """As numbers to add to the scores of a group of heads."""
        shape = (1, 1, self.n, width)
        if self.toy.mask_type:
            mask = Tensor(self.toy.mask_type, shape, name=name)
        else:
            rows = self.reshape(self.positions, 1, 1, self.n, 1)
            mask = self.add("LESS_EQUAL", shape, constant(range(width)), rows, dtype="bool")
        if mask.dtype == "bool":
            mask = self.add("SELECT_V2", shape, mask, *(constant(x, "float32") for x in (0, -1e30)))
        elif mask.dtype == "float16":
            mask = self.add("CAST", shape, mask)
        return self.add("CONCATENATION", (1, 1, GROUP * self.n, width), *[mask] * GROUP, axis=2)

    @cached_property
    def start(self) -> Tensor:
        has_range = self.toy.has_range_input
        source = Tensor("int32", (7,), name="param_tensor") if has_range else self.positions
        return self.add("SLICE", (1,), source, constant([0]), constant([1]), dtype="int32")

    def update_cache(self, name: str, new: Tensor, order: Shape) -> Tensor:
        """`order` takes [1, positions, heads, head size] to the cache's layout."""
        shape = tuple(np.take((1, self.toy.context, CACHE_HEADS, self.toy.head_size), order))
        starts = [self.start if axis == 1 else constant([0]) for axis in order]
        place = self.add("CONCATENATION", (4,), *starts, dtype="int32")
        old = Tensor("float32", shape, name=name)
        cache = self.add("DYNAMIC_UPDATE_SLICE", shape, old, self.transpose(new, *order), place)
        cache.name = name
        self.outputs.append(cache)
        return cache

    @cached_property
    def ring_places(self) -> Tensor:
        """[RING, tokens], with a 1 where a token goes."""
        n, shape = self.n, (RING, self.n)
        wrapped = self.add("FLOOR_MOD", (n,), self.positions, constant(RING), dtype="int32")
        goes = self.add("EQUAL", shape, constant(np.arange(RING)[:, None]), wrapped, dtype="bool")
        both = self.add("LOGICAL_AND", shape, goes, self.is_text, dtype="bool")
        return self.add("CAST", shape, both)

    @cached_property
    def is_text(self) -> Tensor:
        padding = constant(self.toy.padding)
        return self.add("NOT_EQUAL", (1, self.n), self.tokens, padding, dtype="bool")

    def update_state(self) -> Tensor:
        """Return the mean of the new state, whose elements are all the same."""
        shape, row = (1, self.toy.context, 1), (1, self.n)
        numbers = self.add(
            "MUL", row, *(self.add("CAST", row, x) for x in (self.tokens, self.is_text))
        )
        total = self.add("SUM", (1,), numbers, constant([1]))
        state = self.add("ADD", shape, Tensor("float32", shape, name="kv_cache_c_0"), total)
        state.name = "kv_cache_c_0"
        self.outputs.append(state)
        return self.add("MEAN", (1, 1), state, constant([1]))

    def update_ring(self, name: str, new: Tensor) -> Tensor:
        """Decode attends to the new ring. A prefill attends to the old one, and its own tokens."""
        shape = (1, CACHE_HEADS, RING, self.toy.head_size)
        old, rows = Tensor("float32", shape, name=name), self.transpose(new, 0, 2, 1, 3)
        written = self.add("SUM", (RING, 1), self.ring_places, constant([1]), keep_dims=True)
        is_kept = self.add("SUB", (RING, 1), constant(1, "float32"), written)
        placed = self.add("BATCH_MATMUL", shape, self.ring_places, rows)
        ring = self.add("ADD", shape, self.add("MUL", shape, old, is_kept), placed)
        ring.name = name
        self.outputs.append(ring)
        both = (*shape[:2], RING + self.n, shape[3])
        return ring if self.n == 1 else self.add("CONCATENATION", both, old, rows, axis=2)

    def attend(self, x: Tensor, layer: int, mask: Tensor) -> Tensor:
        n, size = self.n, self.toy.head_size
        k, v = (self.reshape(self.project(x, f"{c}{layer}"), 1, n, CACHE_HEADS, size) for c in "kv")
        k_name, v_name = f"kv_cache_k_{layer}", f"kv_cache_v_{layer}"
        if self.toy.has_ring and layer == 0:
            mask = self.mask("local_mask", RING + (n if n > 1 else 0))
            k, v = self.update_ring(k_name, k), self.update_ring(v_name, v)
            v = self.transpose(v, 0, 1, 3, 2)
        elif self.toy.positions_first:
            k = self.transpose(self.update_cache(k_name, k, (0, 1, 2, 3)), 0, 2, 1, 3)
            v = self.transpose(self.update_cache(v_name, v, (0, 1, 2, 3)), 0, 2, 3, 1)
        else:
            k = self.update_cache(k_name, k, (0, 2, 1, 3))
            v = self.update_cache(v_name, v, (0, 2, 3, 1))
        q = self.reshape(self.project(x, f"q{layer}"), 1, n, HEADS, size)
        rows = (1, CACHE_HEADS, GROUP * n)
        q = self.reshape(self.transpose(q, 0, 2, 1, 3), *rows, size)
        shape = (*rows, (mask.shape or ())[-1])
        scores = self.add("ADD", shape, self.add("BATCH_MATMUL", shape, q, k, adj_y=True), mask)
        shares = self.add("SOFTMAX", shape, scores, beta=1.0)
        mixed = self.add("BATCH_MATMUL", (*rows, size), shares, v, adj_y=True)
        heads = self.transpose(self.reshape(mixed, 1, HEADS, n, size), 0, 2, 1, 3)
        return self.reshape(heads, 1, n, self.toy.width)

    def graph(self, key: str) -> Graph:
        shape = (1, self.n, self.toy.width)
        x, mask = self.embed(), self.mask("mask", self.toy.context)
        for layer in range(self.toy.layers):
            x = self.add("ADD", shape, x, self.add("TANH", shape, self.attend(x, layer, mask)))
        total = self.update_state() if self.toy.has_state else None
        if self.n == 1:
            logits = self.project(x, "head")
            if total is not None:
                share = self.add("DIV", (1, 1), total, constant(self.toy.vocabulary, "float32"))
                logits = self.add("ADD", (1, 1, self.toy.vocabulary), logits, share)
            if self.toy.logits_type != "float32":
                logits = self.add("CAST", logits.shape or (), logits, dtype=self.toy.logits_type)
            logits.name = "logits"
            self.outputs.append(logits)
        return Graph(self.nodes, outputs=self.outputs, signature=key)
