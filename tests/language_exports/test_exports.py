"""The language models that convert.py wrote, against PyTorch and LiteRT."""

from pathlib import Path

import numpy as np
import pytest
from ai_edge_litert import interpreter as litert

import midge

FAMILIES = ["gemma3", "phi3", "qwen3"]
OTHER_FORMS = ["gemma3_ring", "lfm2", "qwen3_composites", "qwen3_embedder"]
LENGTHS = (1, 2, 12, 13, 50, 51, 100, 30, 99)


@pytest.fixture(scope="module")
def exports(build_dir):
    return build_dir / "language" / "models"


@pytest.fixture(scope="module")
def smollm2(exports):
    return midge.LanguageModel(exports / "smollm2/model.litertlm")


def litert_logits(path, tokens):
    """The logits after each token, from LiteRT's decode signature."""
    decode = litert.Interpreter(str(path)).get_signature_runner("decode")
    inputs = {k: np.zeros(v["shape"], v["dtype"]) for k, v in decode.get_input_details().items()}
    for position, token in enumerate(tokens):
        inputs["tokens"][:], inputs["input_pos"][:] = token, position
        inputs["mask"][:] = np.where(np.arange(inputs["mask"].size) <= position, 0, -1e38)
        outputs = decode(**inputs)
        yield outputs.pop("logits").ravel()
        inputs |= outputs


def assert_logits(folder, tokens, expected):
    lm = midge.LanguageModel(folder / "model.litertlm")
    for length in LENGTHS:
        np.testing.assert_allclose(lm.logits(tokens[:length]), expected[length - 1], atol=1e-4)


@pytest.mark.parametrize("name", FAMILIES + OTHER_FORMS)
def test_logits_are_pytorchs(exports, name):
    with np.load(exports / name / "torch.npz") as saved:
        assert_logits(exports / name, saved["tokens"], saved["logits"])


@pytest.mark.parametrize("name", FAMILIES)
def test_logits_are_literts(exports, name):
    tokens = np.load(exports / name / "torch.npz")["tokens"]
    assert_logits(
        exports / name, tokens, list(litert_logits(exports / name / "model.tflite", tokens))
    )


def test_the_capital_of_france(smollm2):
    assert "Paris" in str(smollm2.chat("What is the capital of France?", max_tokens=12))


def test_48_greedy_tokens_in_float_are_pytorchs(exports, smollm2):
    saved = np.load(exports / "smollm2_reply/torch.npz")
    prompt = smollm2.chat(str(saved["question"])).prompt
    assert prompt == saved["prompt"].tolist()
    reply = midge.LanguageModel(exports / "smollm2/model.tflite").generate(prompt, max_tokens=48)
    assert reply.finish().tokens == saved["reply"].tolist()


def log_probabilities(all_logits):
    logits = np.array(list(all_logits), np.float64)
    logits -= logits.max(axis=1, keepdims=True)
    return logits - np.log(np.exp(logits).sum(axis=1, keepdims=True))


def added_cross_entropy(exact_path, path, tokens):
    """Midge's less LiteRT's. Each next token is averaged over the float model's probabilities.

    With only the text's own next tokens, rounding alone moves the perplexity by about 1.5%.
    """
    exact, ours = (
        log_probabilities(lm.logits(tokens[: n + 1]) for n in range(len(tokens)))
        for lm in map(midge.LanguageModel, [exact_path, path])
    )
    theirs = log_probabilities(litert_logits(path, tokens))
    return (np.exp(exact) * (theirs - ours)).sum(axis=1).mean()


@pytest.mark.parametrize("name", ["models/smollm2/model_quantized.tflite", "bench/int4.tflite"])
def test_quantized_perplexity_is_within_1_percent_of_literts(exports, smollm2, name):
    text = " ".join((Path(__file__).parents[2] / "LICENSE").read_text().split())
    passages = np.reshape(smollm2.encode(text)[:1024], (4, 256)).tolist()
    paths = exports / "smollm2/model.tflite", exports.parent / name
    added = [added_cross_entropy(*paths, tokens) for tokens in passages]
    ratio = np.exp(np.mean(added))
    print(f"Midge's perplexity is {ratio:.4f} times LiteRT's. By passage: {np.exp(added).round(4)}")
    assert ratio <= 1.01
