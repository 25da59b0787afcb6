"""The files that hold a language model, whole and damaged."""

import zipfile

import numpy as np
import pytest

import midge
from rig import serialize
from rig.containers import (
    EXECUTOR_METADATA,
    HUGGING_FACE,
    METADATA,
    MODEL,
    SENTENCEPIECE,
    WEIGHTS,
    Section,
    hugging_face_section,
    litertlm,
    protobuf,
    task,
)
from rig.toy_chat import chat_file, sentencepiece_model
from rig.toy_language_model import Toy

PROMPT = [5, 6, 7, 8, 9]


@pytest.fixture(scope="module")
def main(toy):
    (section,) = toy.sections()
    return section


def assert_runs(lm, toy):
    np.testing.assert_allclose(lm.logits(PROMPT), toy.logits(PROMPT), atol=2e-4)


def test_a_section_may_have_no_model_type_or_one_in_capitals(load, toy, main):
    vision = Section(MODEL, b"never opened", "tf_lite_vision_encoder")
    for name in (None, "TF_LITE_PREFILL_DECODE"):
        assert_runs(load(litertlm([vision, main._replace(model_type=name)])), toy)


@pytest.mark.parametrize("start", [b"", bytes(4)])
@pytest.mark.parametrize("zip64_from", [None, 100])
def test_a_task_file(load, toy, main, monkeypatch, start, zip64_from):
    if zip64_from:
        monkeypatch.setattr(zipfile, "ZIP64_LIMIT", zip64_from)
    file = task({"other": b"x" * 201, "TF_LITE_PREFILL_DECODE": main.contents})
    assert (b"PK\6\6" in file) == bool(zip64_from)
    assert_runs(load(start + file), toy)


def test_a_large_model_stays_in_its_file_and_a_change_is_noticed(tmp_path):
    toy, path = Toy(vocabulary=9000), tmp_path / "large.task"
    path.write_bytes(task({"odd": b"x", "TF_LITE_PREFILL_DECODE": toy.sections()[0].contents}))
    assert path.stat().st_size > 1 << 20
    lm = midge.LanguageModel(path)
    assert_runs(lm, toy)
    path.write_bytes(b"")
    with pytest.raises(RuntimeError, match="has changed"):
        lm.logits([9, 8, 7, 6, 5])


def test_a_file_that_is_cut_short_anywhere_is_refused(load, toy, main):
    for file in (chat_file(toy), task({"TF_LITE_PREFILL_DECODE": main.contents})):
        for size in (8, 31, 40, 300, len(file) // 2, len(file) - 1):
            with pytest.raises(ValueError, match=r"model\d+: .*cut short"):
                load(file[:size])


def test_random_damage_to_the_header_and_the_metadata(load, toy):
    file, rng = chat_file(toy), np.random.default_rng(0)
    refused = 0
    for _ in range(150):
        damaged = bytearray(file)
        damaged[rng.choice([rng.integers(330), 16384 + rng.integers(20)])] = rng.integers(256)
        try:
            lm = load(damaged)
        except ValueError:
            refused += 1
        else:
            assert_runs(lm, toy)
    assert 30 < refused < 150


def with_metadata(main, fields):
    return litertlm([Section(METADATA, protobuf(fields)), main])


def altered(change):
    """The toy, after a change to its prefill and decode graphs."""
    model = Toy().model()
    change(*model.graphs)
    return serialize(model)


def port(tensors, name):
    return next(tensor for tensor in tensors if tensor.name == name)


REFUSALS = {
    "not a .litertlm, .task or .tflite": lambda main: b"GGUF" + bytes(100),
    "version 2 of the format": lambda main: b"LITERTLM\2" + litertlm([main])[9:],
    "no tf_lite_prefill_decode": lambda main: litertlm([]),
    "more than 64 sections": lambda main: litertlm([Section(1, b"x")] * 65, 8),
    "section 0 cannot be from byte 8 ": lambda main: litertlm([main], places={0: (8, 20000)}),
    "cannot be from byte 20000 to byte 19000": lambda main: litertlm(
        [main], places={0: (20000, 19000)}
    ),
    "overlap": lambda main: litertlm([main, Section(1, b"x")], places={1: (17000, 17001)}),
    "weights in a section of their own": lambda main: litertlm([main, Section(WEIGHTS, b"x")]),
    "compressed": lambda main: task({"METADATA": b""}, zipfile.ZIP_DEFLATED),
    "metadata is damaged": lambda main: litertlm([Section(METADATA, b"\x0a\x09x"), main]),
    "names the token 260": lambda main: with_metadata(main, {2: {1: {1: (260,)}}}),
    "more than 256 stop tokens": lambda main: with_metadata(main, {2: [{2: "x"}] * 257}),
    "top_p is out of range": lambda main: with_metadata(main, {4: {1: 2, 3: 2.0}}),
    "maps bytes to Unicode": lambda main: with_metadata(main, {5: "x", 7: 1}),
    "bidirectional": lambda main: litertlm(
        [main, Section(EXECUTOR_METADATA, protobuf({1: {3: {1: 2}}}))]
    ),
    "tokenizer is damaged: Error -3": lambda main: litertlm(
        [main, Section(HUGGING_FACE, bytes(20))]
    ),
    "tokenizer has 1099511627776 bytes": lambda main: litertlm(
        [main, Section(HUGGING_FACE, (1 << 40).to_bytes(8, "little"))]
    ),
    "tokenizer is damaged": lambda main: litertlm([main, hugging_face_section(b"{}")]),
    "the tokenizer is damaged": lambda main: litertlm(
        [main, Section(SENTENCEPIECE, sentencepiece_model()[:50])]
    ),
    "takes embeddings, but the file has no embedder": lambda main: litertlm(
        Toy(has_embedders=True).sections()[:1]
    ),
    "does not turn one token into the embeddings": lambda main: litertlm(
        Toy(has_embedders=True).sections()[:1] + Toy(has_embedders=True, head_size=2).sections()[1:]
    ),
    "does not give its size": lambda main: serialize(Toy(has_ring=True).model()),
    "no signature named decode": lambda main: altered(lambda _, d: setattr(d, "signature", "run")),
    "no float32 or float16 output named logits": lambda main: altered(lambda _, d: d.outputs.pop()),
    "has the input lora, which": lambda main: altered(
        lambda p, _: setattr(port(p.inputs, "kv_cache_k_0"), "name", "lora")
    ),
    "cache kv_cache_v_1 changes its type or shape in prefill_16": lambda main: altered(
        lambda p, _: setattr(port(p.inputs, "kv_cache_v_1"), "shape", (1, 2, 4, 81))
    ),
    "mask of decode has the wrong shape": lambda main: altered(
        lambda _, d: setattr(port(d.inputs, "mask"), "shape", (2, 1, 1, 80))
    ),
    "tokens of decode has type int64": lambda main: altered(
        lambda _, d: setattr(port(d.inputs, "tokens"), "dtype", "int64")
    ),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_a_refusal_names_the_cause(load, main, message):
    with pytest.raises(ValueError, match=message):
        load(REFUSALS[message](main))


def test_the_longest_of_several_caches_is_used(load):
    graphs = []
    for toy in (Toy(context=40), Toy(context=80), Toy(context=20)):
        model = toy.model()
        for graph in model.graphs:
            graph.signature += f"_cache_{toy.context}"
        graphs += model.graphs
    model.graphs = graphs
    lm = load(serialize(model))
    assert lm.context_length == 80
    assert_runs(lm, Toy(context=80))


def test_a_missing_file(tmp_path):
    with pytest.raises(ValueError, match=r"cannot read .*missing"):
        midge.LanguageModel(tmp_path / "missing")
