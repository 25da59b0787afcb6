"""Programs that were written for LiteRT-LM's Python package."""

import importlib
import importlib.util
import os
import subprocess
import sys
from pathlib import Path

import pytest

from rig.toy_chat import CLOSE, TEMPLATE, chat_file, scripted

PROGRAM = Path(__file__).with_name("for_litert_lm.py")
PRINTED = """\
[97, 257] a<|open|>
256 [[258]]
<|open|>uFour<|close|><|open|>a
Yes, it is. MODEL [{'type': 'text', 'text': 'Yes, it is.'}] 22
<|open|>uMore<|close|><|open|>a
too long
['Y', 'e', 's']
['Y', 'e', 's']
['Y', 'e', 's']
<|open|>sBe<|close|><|open|>uFour<|close|><|open|>a
<|open|>sBe<|close|><|open|>uFour<|close|><|open|>a
['Yes,']
20 10
True True
"""


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """LiteRT-LM needs a context length, a family and a template that takes lists."""
    template = TEMPLATE.replace("m.content", "m.content[0].text")
    path = tmp_path_factory.mktemp("litert_lm") / "model.litertlm"
    path.write_bytes(
        chat_file(scripted([*b"Yes, it is.", CLOSE]), {5: 80, 6: {1: {}}, 7: template})
    )
    return path


@pytest.fixture
def litert_lm():
    return importlib.import_module("midge._stand_ins.litert_lm")


def test_a_program_under_midge(model, build_dir):
    environment = os.environ | {"PYTHONPATH": str(build_dir / "python")}
    command = [sys.executable, "-m", "midge", PROGRAM, model]
    assert subprocess.check_output(command, env=environment, text=True) == PRINTED


@pytest.mark.skipif(not importlib.util.find_spec("litert_lm"), reason="litert-lm-api is missing")
def test_litert_lm_itself_prints_the_same(model):
    assert subprocess.check_output([sys.executable, PROGRAM, model], text=True) == PRINTED


def test_a_conversation_goes_on_after_a_cancel_or_an_error(litert_lm, model):
    conversation = litert_lm.Engine(model, max_num_tokens=40).create_conversation()
    for _ in conversation.send_message_async("Four"):
        conversation.cancel_process()
    assert conversation.token_count == 11
    with pytest.raises(RuntimeError, match="max_num_tokens is 40"):
        conversation.send_message("x" * 30)
    conversation.send_message("More", max_output_tokens=1)
    assert conversation.get_benchmark_info().last_prefill_token_count == 11
    conversation.close()
    with pytest.raises(RuntimeError, match="closed"):
        conversation.send_message("Four")


def test_a_conversations_own_template_and_variables(litert_lm, model):
    engine = litert_lm.Engine(model)
    conversation = engine.create_conversation(
        chat_template="{{ name }} {{ enable_thinking }} {{ messages[0].content }}",
        extra_context={"name": "Ann"},
        thinking_config=litert_lm.ThinkingConfig(enable_thinking=False),
    )
    assert conversation.render_message_to_string("Hi") == "Ann False Hi"
    assert engine.create_conversation().render_message_to_string("Hi").startswith("<|open|>")


def test_text_cannot_write_a_tag_of_a_conversations_own_template(litert_lm, toy, tmp_path):
    path = tmp_path / "model.litertlm"
    path.write_bytes(chat_file(toy, {7: "{{ messages[0].content }}"}))
    template = "<think>{{ messages[0].content }}"
    conversation = litert_lm.Engine(path).create_conversation(chat_template=template)
    conversation.send_message("<think>", max_output_tokens=1)
    assert conversation.get_benchmark_info().last_prefill_token_count == 2 + len("<think>")


def test_a_reply_that_reaches_max_num_tokens_warns(litert_lm, model):
    engine = litert_lm.Engine(model, max_num_tokens=13)
    with pytest.warns(RuntimeWarning, match="context of 13 tokens is full"):
        assert str(engine.create_conversation().send_message("Four")) == "Yes"
    assert str(engine.create_conversation(max_output_tokens=3).send_message("Four")) == "Yes"


REFUSED = {
    "Backend.GPU": lambda lm, engine: lm.Engine("model", lm.Backend.GPU()),
    "vision_backend": lambda lm, engine: lm.Engine("model", vision_backend=lm.Backend.CPU()),
    "tools": lambda lm, engine: engine.create_conversation(tools=[print]),
    "images": lambda lm, engine: lm.Content.ImageFile("photo.png"),
    "'audio'": lambda lm, engine: engine.create_conversation().send_message(
        {"role": "user", "content": [{"type": "audio", "path": "sound.wav"}]}
    ),
    "ResponseFormat": lambda lm, engine: lm.ResponseFormat.regex("a+"),
    "LoraConfig": lambda lm, engine: lm.LoraConfig(),
    "run_text_scoring": lambda lm, engine: engine.create_session().run_text_scoring(["a"]),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_midge_lacks_is_refused_by_name(litert_lm, model, name):
    with pytest.raises(NotImplementedError, match=f"Midge does not support .*{name}"):
        REFUSED[name](litert_lm, litert_lm.Engine(model))
