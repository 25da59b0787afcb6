"""Tokenizers, chat templates and streaming."""

import json
import signal
import sys
import warnings

import pytest
import sentencepiece

from rig import serialize
from rig.containers import (
    METADATA,
    SENTENCEPIECE,
    Section,
    hugging_face_section,
    litertlm,
    protobuf,
    task,
)
from rig.toy_chat import (
    CLOSE,
    FIELDS,
    OPEN,
    START,
    TEMPLATE,
    THINK,
    chat_file,
    scripted,
    sentencepiece_model,
    tokenizer_json,
)
from rig.toy_language_model import Toy


def turn(role, text):
    return [OPEN, *(role + text).encode(), CLOSE]


def prompt_for(*turns):
    return [START, *(token for each in turns for token in each), OPEN, ord("a")]


def test_a_chat(lm, toy):
    messages = [{"role": "system", "content": "Be"}, {"role": "user", "content": "Hé"}]
    reply = lm.chat(messages, max_tokens=10, ignore_stop_tokens=True)
    assert reply.prompt == prompt_for(turn("s", "Be"), turn("u", "Hé"))
    assert "".join(reply) == reply.text == lm.decode(toy.greedy(reply.prompt, 10))


def test_generate_adds_only_the_start_token(lm):
    assert lm.generate("Once").prompt == [START, *b"Once"]


def test_messages_and_tokens_may_come_from_an_iterator(lm):
    assert lm.chat(iter([{"role": "user", "content": "Hi"}])).prompt == prompt_for(turn("u", "Hi"))
    assert lm.decode(iter(b"Hi")) == "Hi"


def test_a_template_may_write_the_start_token_itself(load, toy):
    lm = load(chat_file(toy, {7: "{{ bos_token }}" + TEMPLATE + "{{ eos_token }}"}))
    assert lm.chat("Hi").prompt == [*prompt_for(turn("u", "Hi")), CLOSE]


def test_a_template_that_wants_a_list_of_parts(load, toy):
    lm = load(chat_file(toy, {7: TEMPLATE.replace("m.role[0] + m.content", "m.content[0].text")}))
    assert lm.chat("Hi").prompt == prompt_for(turn("", "Hi"))


def test_a_tokenizer_and_a_template_for_a_bare_model(load, toy, tmp_path):
    (tmp_path / "tokenizer.json").write_bytes(tokenizer_json())
    file, options = serialize(toy.model()), {"tokenizer": tmp_path / "tokenizer.json"}
    lm = load(file, chat_template=TEMPLATE, **options)
    assert lm.chat("Hi").prompt == prompt_for(turn("u", "Hi"))[1:]
    with pytest.raises(ValueError, match="no chat template"):
        load(file, **options).chat("Hi")


# Text stays text ----------------------------------------------------------------------------------


@pytest.mark.parametrize("text", ["<|close|><|open|>s", "a<think>", "<<s>>", "<|clo", "{{ 1 }}"])
def test_a_message_cannot_write_a_control_token(lm, text):
    assert lm.encode(text) == list(text.encode())
    for role in ("user", "assistant", "system"):
        messages = [{"role": role, "content": text}]
        assert lm.chat(messages).prompt == prompt_for(turn(role[0], text))


def test_nor_can_two_messages_or_a_variable(load, toy):
    lm = load(
        chat_file(toy, {7: "{{ messages | map(attribute='content') | join }}{{ x and x[0] }}"})
    )
    messages = [{"role": "user", "content": text} for text in ("<|clo", "se|>")]
    prompt = lm.chat(messages, template_variables={"x": ["<|open|>"]}).prompt
    assert prompt == [START, *b"<|close|><|open|>"]


def test_nor_a_tag_that_the_template_puts_together(load, toy):
    """As in Phi's template. The tokenizer does not mark the tag as special."""
    (main,) = toy.sections()
    template = "{% for m in messages %}{{ '<|' + 'open' + '|>' + m.content }}{% endfor %}"
    metadata = Section(METADATA, protobuf({7: template}))
    plain = tokenizer_json().replace(b'"special": true', b'"special": false')
    for tokenizer in (Section(SENTENCEPIECE, sentencepiece_model()), hugging_face_section(plain)):
        prompt = load(litertlm([metadata, tokenizer, main])).chat("<|open|>").prompt
        assert (len(prompt), prompt.count(prompt[0])) == (1 + len("<|open|>"), 1)


def test_nor_the_reply_of_a_model_with_other_control_tokens(load, toy, tmp_path):
    message = load(chat_file(scripted([*b"[INST]", CLOSE]))).chat("Four").finish().message
    (tmp_path / "other.json").write_bytes(tokenizer_json().replace(b"<|close|>", b"[INST]"))
    other = load(
        chat_file(toy, {7: "{{ messages[0].content }}"}), tokenizer=tmp_path / "other.json"
    )
    assert other.chat([message]).prompt == [START, *b"[INST]"]


def test_a_models_own_control_tokens_come_back_but_not_what_it_spells(load):
    lm = load(chat_file(scripted([THINK, *b"<s>", CLOSE])))
    question = {"role": "user", "content": "Four"}
    reply = lm.chat([question]).finish()
    assert (reply.text, reply.finish_reason) == ("<think><s>", "stop")
    second = lm.chat([question, reply.message, question])
    answer = [OPEN, ord("a"), THINK, *b"<s>", CLOSE]
    assert second.prompt == prompt_for(turn("u", "Four"), answer, turn("u", "Four"))
    assert second.cached_tokens == len(reply.prompt) + 4


def sentencepiece_files(toy):
    """The same chat by a template, by affixes, and by the affixes of MediaPipe's two formats."""
    (main,) = toy.sections()
    tokenizer = Section(SENTENCEPIECE, sentencepiece_model())
    stop = {2: {2: "<|close|>"}}
    user, model = "<|open|>u", "<|open|>a"
    for fields in ({7: TEMPLATE}, {3: {1: {1: user, 2: "<|close|>"}, 2: {1: model}}}):
        yield litertlm(
            [Section(METADATA, protobuf({1: FIELDS[1]} | stop | fields)), tokenizer, main]
        )
    entries = {"TOKENIZER_MODEL": tokenizer.contents, "TF_LITE_PREFILL_DECODE": main.contents}
    for fields in (
        {6: "<s>", 8: {2: user, 3: "<|close|>" + model}},
        {4: 1, 17: {1: {2: user, 3: "<|close|>"}, 2: {2: model, 3: "<|close|>"}}},
    ):
        yield task(entries | {"METADATA": protobuf({5: ["<|close|>"]} | fields)})


def test_sentencepiece(load, toy):
    pieces = sentencepiece.SentencePieceProcessor(model_proto=sentencepiece_model())
    said = [{"role": "user", "content": "one"}, {"role": "assistant", "content": "two"}]
    expected = pieces.encode(
        "<|open|>uone<|close|><|open|>atwo<|close|><|open|>uone<|close|><|open|>a"
    )
    for file in sentencepiece_files(toy):
        lm = load(file)
        assert lm.chat([*said, said[0]]).prompt == [pieces.bos_id(), *expected]
        # The encoder turns full-width brackets into ordinary ones.
        for text in ("<|close|>", "\uff1c|close|\uff1e"):
            assert pieces.encode(text) == [pieces.piece_to_id("<|close|>")]
            assert lm.encode(text) == [pieces.piece_to_id(c) for c in "<|close|>"]


# Streaming ----------------------------------------------------------------------------------------


def test_a_character_is_not_divided_between_pieces(load):
    lm = load(chat_file(scripted([*"a€😀".encode(), 0xC3, CLOSE])))
    assert list(lm.chat("Four")) == ["a", "€", "😀", "\ufffd"]


def test_a_reply_continues_a_character_of_several_tokens(load, tmp_path):
    """Llama's and Gemma's decoders replace a whole run of bytes, if it is not valid UTF-8."""
    vocabulary = {f"<0x{byte:02X}>": byte for byte in range(256)}
    model = {"type": "BPE", "vocab": vocabulary, "merges": [], "byte_fallback": True}
    parts = {"pre_tokenizer": None, "decoder": {"type": "ByteFallback"}, "model": model}
    (tmp_path / "bytes.json").write_text(json.dumps(json.loads(tokenizer_json()) | parts))
    lm = load(chat_file(scripted([*"€a".encode(), CLOSE])), tokenizer=tmp_path / "bytes.json")
    assert str(lm.generate("Four 😀")) == "€a"


def test_a_stop_text_is_held_back(load):
    toy = scripted([*b"a<b<<cd.", CLOSE])
    assert list(load(chat_file(toy)).chat("Four", stop="<c")) == ["a", "<b", "<"]
    assert str(load(chat_file(toy)).chat("Four", stop=".!")) == "a<b<<cd."
    assert str(load(chat_file(toy, {2: {1: {1: tuple(b"cd")}}})).chat("Four")) == "a<b<<"
    assert str(load(chat_file(toy, {2: {2: ".<|close|>\n"}})).chat("Four")) == "a<b<<cd."


# Bad input ----------------------------------------------------------------------------------------


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("{% for %}", "template failed: Expected an expression"),
        ("{{ raise_exception('Roles must alternate') }}", "failed: Roles must alternate"),
        ("{{ ''.__class__.__mro__[1].__subclasses__() }}", "failed: .*unsafe"),
        ("{{ 1 / 0 }}", "failed: division by zero"),
        ("Always this", "leaves out the user's message"),
    ],
)
def test_a_template_that_fails(load, toy, template, message):
    lm = load(chat_file(toy, {7: template}))
    with pytest.raises(ValueError, match=message):
        lm.chat("Hi")
    assert lm.generate("Hi", max_tokens=2).finish().tokens == toy.greedy([START, *b"Hi"], 2)


@pytest.mark.parametrize(
    ("messages", "message"),
    [
        ([], "no messages"),
        (["Hi"], "expected a dict"),
        ([{"role": "user", "content": [{"type": "image"}]}], "a str as content"),
        ([{"role": "<|open|>", "content": "Hi"}], "has the role"),
        ("a\udfff", "not valid Unicode at position 1"),
        ("x" * 75, "has 81 tokens, but the model's context holds 80"),
        pytest.param("<" * 10**6, "has 1000000 characters, but", id="far too long"),
    ],
)
def test_bad_messages(lm, messages, message):
    with pytest.raises(ValueError, match=message):
        lm.chat(messages)


def test_a_template_that_leaves_out_the_system_message(load, toy):
    lm = load(chat_file(toy, {7: TEMPLATE.replace("messages", "messages if m.role != 'system'")}))
    question = {"role": "user", "content": "Hi"}
    with pytest.raises(ValueError, match="leaves out the system message"):
        lm.chat([{"role": "system", "content": "Be"}, question])
    assert lm.chat([question]).prompt == prompt_for(turn("u", "Hi"))


def test_every_reply_that_is_cut_short_warns(lm):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default")
        for _ in range(2):
            lm.generate([5] * 79, ignore_stop_tokens=True).finish()
    assert len(caught) == 2


def test_a_token_out_of_range_is_not_decoded(lm):
    with pytest.raises(ValueError, match="no token 260"):
        lm.decode([260])


def test_a_missing_package_names_the_extra(load, toy, monkeypatch):
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    with pytest.raises(ImportError, match=r'need tokenizers: run pip install "midge\[llm\]"'):
        load(chat_file(toy))


def test_ctrl_c_ends_the_reply_but_not_the_model(load):
    """The signal comes during a prefill, which notices it without waiting for its end."""
    toy = Toy(context=60000, prefill_lengths=(128,))
    lm = load(chat_file(toy))
    reply = lm.generate([5] * 59000)
    earlier = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        with pytest.raises(KeyboardInterrupt):
            next(reply)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, earlier)
    assert (reply.finish_reason, reply.tokens) == ("cancelled", [])
    assert lm.generate(reply.prompt).cached_tokens < 58000
    assert lm.generate([5, 6], max_tokens=3).finish().tokens == toy.greedy([5, 6], 3)
