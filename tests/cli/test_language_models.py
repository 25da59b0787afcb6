"""`info` and `bench` on the files of language models."""

from pathlib import Path

import pytest

from rig import serialize
from rig.containers import task
from rig.toy_chat import chat_file
from rig.toy_language_model import Toy

TOY = Toy(prefill_lengths=(32, 8))


@pytest.fixture(autouse=True)
def files(midge):
    Path("toy.litertlm").write_bytes(chat_file(TOY, {4: {1: 1, 2: 40}}))
    Path("toy.tflite").write_bytes(serialize(TOY.model()))
    entries = {"\x1b[2J": b"", "TF_LITE_PREFILL_DECODE": serialize(TOY.model())}
    Path("toy.task").write_bytes(task(entries))


def test_info(midge):
    report = midge.json("info", "toy.litertlm")
    sections = report.pop("sections")
    assert report == {
        "model": "toy.litertlm",
        "format": "litertlm",
        "vocabulary_size": 260,
        "context_length": 80,
        "cache_bytes": 4 * 80 * 8 * 4,
        "prefill_lengths": [8, 32],
        "tokenizer": "huggingface",
        "template": "jinja",
        "sampling": {"temperature": 1, "top_k": 40, "top_p": 1},
    }
    size = Path("toy.tflite").stat().st_size
    assert sections[2] == {"name": "tf_lite_prefill_decode", "offset": 3 * 16384, "bytes": size}
    text = midge.text("info", "toy.task")
    assert "prefill     8, 32\ntokenizer   none\n" in text
    assert "  ?[2J\n" in text


@pytest.mark.parametrize("file", ["toy.litertlm", "toy.task"])
def test_a_signature_is_a_model_like_any_other(midge, file):
    inside, bare = (midge.json("info", f, "--signature", "decode") for f in (file, "toy.tflite"))
    assert inside["operators"] == bare["operators"]
    assert midge.json("bench", file, "--signature", "prefill_8", "--runs", "1")["layers"]


def test_bench(midge):
    report = midge.json("bench", "toy.litertlm")
    assert (report["prefill_tokens"], report["decode_tokens"], report["runs"]) == (40, 20, 3)
    assert report["prefill_tokens_per_second"] > 0 < report["decode_tokens_per_second"]
    assert report["first_token_ms"] > report["load_ms"]
    text = midge.text("bench", "toy.tflite", "--prefill", "70", "--decode", "9", "--threads", "2")
    assert "tokens/s, for 70 tokens" in text
    assert "tokens/s, for the next 9" in text


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("bench toy.task --prefill 70 --decode 10", "less than the context of 80"),
        ("bench toy.task --decode 5 --signature decode", "take no --signature"),
        ("bench toy.task --trace trace.json", "need --signature"),
        ("info toy.task --rewrites", "need --signature"),
        ("run toy.task toy.tflite", "is a language model: use midge-chat"),
    ],
)
def test_a_wrong_command_line(midge, words, message):
    assert message in midge.error(*words.split(), status=2)


@pytest.mark.parametrize("command", ["info", "bench"])
def test_a_file_that_is_cut_short(midge, command):
    Path("short.litertlm").write_bytes(Path("toy.litertlm").read_bytes()[:-1])
    assert "short.litertlm: the file is cut short" in midge.error(command, "short.litertlm")
