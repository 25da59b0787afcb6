"""Tokens in and tokens out, against the toy model in NumPy."""

import threading

import numpy as np
import pytest

from rig import serialize
from rig.containers import METADATA, Section, litertlm, protobuf
from rig.toy_chat import chat_file, scripted
from rig.toy_language_model import PADDING, Toy

FORMS = {
    "usual": Toy(),
    "bool mask": Toy(mask_type="bool"),
    "float16 mask": Toy(mask_type="float16"),
    "own mask": Toy(mask_type=None),
    "positions first": Toy(positions_first=True),
    "embedders": Toy(has_embedders=True),
    "range input": Toy(has_range_input=True),
    "ring": Toy(has_ring=True),
    "ring shorter than a prefill": Toy(has_ring=True, prefill_lengths=(8, 32)),
    "ring with another padding token": Toy(has_ring=True, padding=258),
    "state": Toy(has_state=True),
    "state with another padding token": Toy(has_state=True, padding=258),
    "fixed": Toy(is_fixed=True),
    "fixed, two prefills": Toy(is_fixed=True, prefill_lengths=(32, 8)),
    "no prefill": Toy(prefill_lengths=()),
}
PADDING_BY_NUMBER = {13: {1: {1: (PADDING,)}}}


def random_tokens(count, seed=0):
    return np.random.default_rng(seed).integers(2, 256, count).tolist()


def assert_logits(lm, toy, tokens):
    np.testing.assert_allclose(lm.logits(tokens), toy.logits(tokens), atol=2e-4)


@pytest.mark.parametrize("toy", FORMS.values(), ids=FORMS)
def test_logits_as_the_prompt_grows_shrinks_and_changes(load, toy):
    lm = load(chat_file(toy, PADDING_BY_NUMBER), threads=2)
    assert (lm.context_length, lm.vocabulary_size) == (80, 260)
    tokens = random_tokens(80)
    for length in (1, 2, 8, 8, 25, 26, 70, 80, 79, 41, 17, 80):
        assert_logits(lm, toy, tokens[:length])
    assert_logits(lm, toy, tokens[:30] + random_tokens(20, seed=1))


@pytest.mark.parametrize(
    "padding", [{2: "\x01"}, {2: "unknown"}, {}], ids=["found", "not found", "absent"]
)
def test_a_ring_buffer_whose_padding_token_is_given_as_text(load, padding):
    toy = FORMS["ring"]
    assert_logits(load(chat_file(toy, {13: padding})), toy, random_tokens(28))


def test_float16_logits_are_widened_exactly(load):
    tokens = random_tokens(9)
    narrow, wide = Toy(logits_type="float16"), Toy()
    for toy in narrow, wide:  # Some logits are then subnormal in float16, and some infinite.
        toy.weights["head"] *= np.logspace(-9, 6, 260, dtype=np.float32)[:, None]
    with np.errstate(over="ignore"):
        expected = load(serialize(wide.model())).logits(tokens).astype(np.float16)
    assert np.isinf(expected).any()
    np.testing.assert_array_equal(load(serialize(narrow.model())).logits(tokens), expected)


def test_a_bare_model_takes_and_gives_tokens(load, toy):
    lm = load(serialize(toy.model()))
    prompt = random_tokens(21)
    assert lm.generate(prompt, max_tokens=30).finish().tokens == toy.greedy(prompt, 30)
    with pytest.raises(ValueError, match="no tokenizer"):
        lm.chat("Hello")


def test_the_cache_is_kept_from_turn_to_turn(lm, toy):
    first = lm.generate(random_tokens(20), max_tokens=5, ignore_stop_tokens=True).finish()
    assert (first.cached_tokens, first.finish_reason) == (0, "max_tokens")
    prompt = first.prompt + first.tokens + random_tokens(9, seed=1)
    second = lm.generate(prompt, max_tokens=5, ignore_stop_tokens=True).finish()
    assert second.cached_tokens == 24  # The first reply's last token was chosen, but not run.
    assert second.tokens == toy.greedy(prompt, 5)


def test_stop_tokens(load, toy):
    prompt = random_tokens(10)
    expected = toy.greedy(prompt, 12)
    stop = expected[-1]
    before = expected[: expected.index(stop)]
    assert before
    plain = load(serialize(toy.model()))
    reply = plain.generate(prompt, stop=[stop]).finish()
    assert (reply.tokens, reply.finish_reason) == (before, "stop")

    own = load(litertlm([Section(METADATA, protobuf({2: {1: {1: stop}}})), *toy.sections()]))
    assert own.generate(prompt).finish().tokens == before
    assert own.generate(prompt, max_tokens=12, ignore_stop_tokens=True).finish().tokens == expected


def test_a_files_stop_of_several_tokens(load):
    stop = Section(METADATA, protobuf({2: {1: {1: (7, 8)}}}))
    lm = load(litertlm([stop, *scripted([7, 9, 7, 7, 8, 9]).sections()]))
    reply = lm.generate(random_tokens(10)).finish()
    assert (reply.tokens, reply.finish_reason) == ([7, 9, 7], "stop")


def test_suppressed_tokens_are_never_chosen(load, toy):
    prompt = random_tokens(5)
    *_, third, second, first = toy.logits(prompt).argsort().tolist()
    lm = load(chat_file(toy, {9: {1: (first, second)}}))
    assert lm.generate(prompt, max_tokens=1).finish().tokens == [third]


def test_a_full_context_ends_the_reply_with_a_warning(lm, toy):
    prompt = random_tokens(75)
    with pytest.warns(RuntimeWarning, match="context of 80 tokens is full"):
        reply = lm.generate(prompt, ignore_stop_tokens=True).finish()
    assert (reply.tokens, reply.finish_reason) == (toy.greedy(prompt, 5), "context")


@pytest.mark.parametrize(
    ("prompt", "options", "message"),
    [
        ([], {}, "prompt is empty"),
        ([5] * 81, {}, "has 81 tokens, but the model's context holds 80"),
        ([5, 260], {}, "has the token 260, but the model's are from 0 to 259"),
        ([-1], {}, "has the token -1"),
        ([1 << 32], {}, "too large"),
        ([5], {"stop": [260]}, "stop tokens has the token 260"),
        ([5], {"stop": [""]}, "stop text is empty"),
        ([5], {"temperature": -1}, "temperature is -1"),
        ([5], {"temperature": float("nan")}, "temperature is nan"),
        ([5], {"top_p": 1.5}, "top_p is 1.5"),
        ([5], {"top_k": -1}, "top_k is -1"),
        ([5], {"max_tokens": -1}, "max_tokens is -1"),
    ],
)
def test_a_bad_request_leaves_the_last_reply_usable(lm, toy, prompt, options, message):
    reply = lm.generate(random_tokens(10), max_tokens=8, ignore_stop_tokens=True)
    next(reply)
    with pytest.raises(ValueError, match=message):
        lm.generate(prompt, **options)
    assert reply.finish().tokens == toy.greedy(reply.prompt, 8)


def test_logits_that_are_not_numbers_do_not_spoil_the_next_prompt(load):
    toy = Toy()
    toy.weights["tokens"][7] = np.nan
    lm = load(serialize(toy.model()))
    with pytest.raises(RuntimeError, match="NaN"):
        lm.generate([5, 6, 5, 6, 7, 8]).finish()
    assert lm.generate([5, 6], max_tokens=1).finish().tokens == toy.greedy([5, 6], 1)


def test_a_cancel_ends_only_its_own_reply(lm, toy):
    reply = lm.generate(random_tokens(10), ignore_stop_tokens=True)
    next(reply)
    count = len(reply.tokens)
    reply.cancel()
    assert (len(reply.finish().tokens), reply.finish_reason) == (count, "cancelled")
    later = lm.generate(reply.prompt, max_tokens=6, ignore_stop_tokens=True)
    reply.cancel()
    assert later.finish().tokens == toy.greedy(reply.prompt, 6)


def test_replies_that_take_turns_are_those_written_alone(lm):
    options = {"max_tokens": 30, "temperature": 2.0, "seed": 3, "ignore_stop_tokens": True}
    prompts = [random_tokens(12, seed) for seed in range(3)]
    alone = [lm.generate(prompt, **options).finish().tokens for prompt in prompts]
    replies = [lm.generate(prompt, **options) for prompt in prompts]
    for reply in replies * 3:
        next(reply)
    threads = [threading.Thread(target=reply.finish) for reply in replies]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert [reply.tokens for reply in replies] == alone


# Sampling -----------------------------------------------------------------------------------------


def probabilities(logits, temperature=1.0, top_k=None, top_p=1.0):
    order = np.argsort(-logits)[:top_k]
    weights = np.exp((logits[order] - logits.max()) / temperature)
    count = np.searchsorted(np.cumsum(weights), top_p * weights.sum()) + 1
    result = np.zeros(len(logits))
    result[order[:count]] = weights[:count] / weights[:count].sum()
    return result


def assert_sampled_from(lm, expected, **options):
    draws = 1500
    replies = (
        lm.generate([9], max_tokens=1, seed=seed, ignore_stop_tokens=True, **options).finish()
        for seed in range(draws)
    )
    counts = np.bincount([reply.tokens[0] for reply in replies], minlength=len(expected))
    assert not counts[expected == 0].any()
    assert counts[expected * draws > 15].all()
    assert np.abs(np.cumsum(counts / draws - expected)).max() < 0.05  # Kolmogorov and Smirnov.


@pytest.mark.parametrize(
    "options",
    [
        {"temperature": 0.5},
        {"temperature": 3.0},
        {"top_k": 3},
        {"top_k": 200, "temperature": 9.0},
        {"top_k": 1000},
        {"top_p": 0.6},
        {"top_p": 0.0},
        {"top_k": 20, "top_p": 0.5, "temperature": 2.0},
    ],
    ids=str,
)
def test_sampling(lm, toy, options):
    assert_sampled_from(lm, probabilities(toy.logits([9]), **options), **options)


def test_the_files_own_sampler_is_the_default(load, toy):
    lm = load(chat_file(toy, {4: {1: 2, 2: 20, 3: 0.5, 4: 2.0}}))
    assert_sampled_from(lm, probabilities(toy.logits([9]), 2.0, 20, 0.5))
    assert_sampled_from(lm, probabilities(toy.logits([9]), top_k=1), temperature=0)


def test_only_a_seed_makes_sampling_repeat(lm):
    def sample(seed):
        options = {"max_tokens": 20, "temperature": 5.0, "ignore_stop_tokens": True}
        return lm.generate([9], seed=seed, **options).finish().tokens

    assert sample(1) == sample(1) != sample(2)
    assert sample(None) != sample(None)
