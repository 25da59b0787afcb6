"""What only a C program can ask of midge/generate.h."""

import ctypes
import subprocess
from ctypes import POINTER, byref, c_size_t, c_uint64, c_void_p

import numpy as np
import pytest

from rig import MidgeError, c_api
from rig.containers import litertlm
from rig.library import call
from rig.toy_chat import CLOSE, scripted
from rig.toy_language_model import Toy


class GeneratorOptions(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("interpreter", POINTER(c_api.Options)),
        ("profiler", POINTER(c_api.Profiler)),
        ("padding_token", POINTER(ctypes.c_int32)),
    )


class TokenSequence(ctypes.Structure):
    _fields_ = (("tokens", POINTER(ctypes.c_int32)), ("count", c_size_t))


class Sampling(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("temperature", ctypes.c_float),
        ("top_k", ctypes.c_uint32),
        ("top_p", ctypes.c_float),
        ("seed", c_uint64),
        ("stop_tokens", TokenSequence),
        ("stop_sequences", POINTER(TokenSequence)),
        ("stop_sequence_count", c_size_t),
        ("ignore_stop_tokens", ctypes.c_bool),
    )


def c_array(element, items):
    return (element * len(items))(*items)


@pytest.fixture(scope="module")
def library(build_dir):
    return ctypes.CDLL(build_dir / "libmidge_generate.so")


def ask(function, *arguments):
    call(lambda error: function(*arguments, byref(error)))


class Generator:
    """It counts the runs of its model: a run starts where the nodes' numbers fall."""

    def __init__(self, library, toy, **options):
        self.library, self.toy, self.file = library, toy, litertlm(toy.sections())
        self.runs, self.last_node, self.cancel_in_run = 0, 1 << 30, None
        self.handle, lm = c_void_p(), c_void_p()
        stopped_clock = ctypes.cast(c_api.libc.labs, c_void_p)
        self.profiler = c_api.Profiler(stopped_clock, c_api.Report(self.report))
        options = {"size": ctypes.sizeof(GeneratorOptions)} | options
        given = GeneratorOptions(profiler=ctypes.pointer(self.profiler), **options)
        ask(library.midge_lm_from_bytes, self.file, c_size_t(len(self.file)), byref(lm))
        try:
            ask(library.midge_generator_create, lm, byref(given), byref(self.handle))
        finally:
            library.midge_lm_free(lm)  # The generator keeps it alive.

    def __del__(self):
        self.library.midge_generator_free(self.handle)

    def report(self, _user, node, _kernel, _ticks):
        self.runs += node < self.last_node - 20
        self.last_node = node
        if self.runs == self.cancel_in_run and node > 25:
            self.library.midge_generator_cancel(self.handle)

    def start(self, count, stops=()):
        self.prompt = list(range(2, 2 + count))
        tokens = c_array(ctypes.c_int32, self.prompt)
        sequences = [TokenSequence(c_array(ctypes.c_int32, stop), len(stop)) for stop in stops]
        sampling = Sampling(ctypes.sizeof(Sampling), stop_sequence_count=len(stops))
        sampling.stop_sequences = c_array(TokenSequence, sequences)
        start = self.library.midge_generator_start
        ask(start, self.handle, tokens, c_size_t(count), byref(sampling))

    def next(self):
        token = ctypes.c_int32()
        ask(self.library.midge_generator_next, self.handle, byref(token))
        self.prompt += [token.value] if token.value >= 0 else []
        return token.value

    def check_logits(self):
        logits = POINTER(ctypes.c_float)()
        ask(self.library.midge_generator_logits, self.handle, byref(logits))
        expected = self.toy.logits(self.prompt)
        np.testing.assert_allclose(logits[: len(expected)], expected, atol=2e-4)


@pytest.mark.parametrize(
    ("toy", "count", "runs"),
    [
        (Toy(prefill_lengths=(64,)), 6, 5),  # Decoding them is faster than planning a prefill.
        (Toy(prefill_lengths=(64,)), 80, 2),  # It is shortened to 40 tokens.
        (Toy(prefill_lengths=(128,)), 80, 1),
        (Toy(prefill_lengths=(64,), is_fixed=True), 6, 5),
        (Toy(prefill_lengths=(64,), is_fixed=True), 40, 1),
        (Toy(prefill_lengths=(64,), is_fixed=True), 80, 16),  # Padding would not fit in the cache.
        (Toy(prefill_lengths=(8, 32), is_fixed=True), 46, 3),
        (Toy(has_ring=True, padding=0), 13, 1),
        (Toy(has_ring=True), 13, 12),  # The file does not say which token it ignores.
    ],
)
def test_a_prompt_takes_few_runs_before_its_last_token(library, toy, count, runs):
    generator = Generator(library, toy)
    generator.start(count)
    generator.check_logits()
    assert generator.runs == runs + 1


@pytest.mark.parametrize(("toy", "kept"), [(Toy(), 16), (Toy(has_ring=True), 0)])
def test_a_cancel_in_a_run_lasts_until_the_next_start(library, toy, kept):
    generator = Generator(library, toy, padding_token=ctypes.pointer(ctypes.c_int32(1)))
    generator.start(48)
    generator.cancel_in_run = 2
    for _ in range(2):
        with pytest.raises(MidgeError, match="cancelled"):
            generator.check_logits()
    assert (generator.runs, library.midge_generator_cached(generator.handle)) == (2, kept)
    generator.cancel_in_run, generator.last_node = None, 1 << 30
    generator.start(48)
    generator.check_logits()


STOPPED, CONTEXT_FULL = -1, -2


@pytest.mark.parametrize(
    ("stops", "expected"),
    [
        ([[5, 6, 7]], [5, 6, 5, STOPPED]),
        ([[5, 5, 6, 7]], [5, 6, STOPPED]),
        ([[5, 6, 5, 5, 9], [6, 5]], [5, STOPPED]),
        ([[5, 6, 7], [7]], [5, 6, 5, 5, 6, STOPPED]),
        ([[11, 5], [8]], [5, 6, 5, 5, 6, 7, STOPPED]),  # The prompt ends with 11.
    ],
)
def test_a_stop_sequence_is_left_out(library, stops, expected):
    generator = Generator(library, scripted([5, 6, 5, 5, 6, 7, 8]))
    generator.start(10, stops)
    assert [generator.next() for _ in range(len(expected) + 1)] == [*expected, STOPPED]


@pytest.mark.parametrize("toy", [Toy(), Toy(has_ring=True)])
def test_tokens_that_may_start_a_stop(library, toy):
    generator = Generator(library, toy)
    reply = toy.greedy(range(2, 78), 4)
    generator.start(76, [[*reply, 0]])
    assert [generator.next() for _ in range(5)] == [*reply, CONTEXT_FULL]

    generator.start(76, [[*reply, 0]])
    assert generator.next() == reply[0]
    generator.check_logits()  # They follow the tokens that the caller has seen.
    assert generator.next() == reply[1]

    generator.start(76, [reply])
    assert generator.next() == STOPPED
    generator.check_logits()


def test_bad_arguments(library, toy):
    limited = c_api.Options(size=ctypes.sizeof(c_api.Options), max_memory=1000)
    for options, message in [
        ({"size": 0}, "has the size 0"),
        ({"padding_token": ctypes.pointer(ctypes.c_int32(260))}, "padding token is 260"),
        ({"interpreter": ctypes.pointer(limited)}, "cache needs 10240 bytes"),
    ]:
        with pytest.raises(MidgeError, match=message):
            Generator(library, toy, **options)
    for stop, message in [([], "is empty"), ([5, 260], "has the token 260")]:
        with pytest.raises(MidgeError, match=f"a stop sequence {message}"):
            Generator(library, toy).start(5, [stop])
    with pytest.raises(MidgeError, match="no prompt yet"):
        Generator(library, toy).check_logits()
    for name in ("lm_open", "generator_next", "generator_logits"):
        with pytest.raises(MidgeError, match="NULL"):
            ask(getattr(library, f"midge_{name}"), None, None)


def test_a_part_must_lie_in_its_file(library, tmp_path):
    path = tmp_path / "file"
    path.write_bytes(b"0123456789")
    name, two, size = bytes(path), ctypes.create_string_buffer(2), c_uint64()
    ask(library.midge_read_part, name, c_uint64(8), c_size_t(2), two, byref(size))
    assert (two.raw, size.value) == (b"89", 10)
    with pytest.raises(MidgeError, match="has 10 bytes, so it has no part of 2 bytes from byte 9"):
        ask(library.midge_read_part, name, c_uint64(9), c_size_t(2), two, None)
    with pytest.raises(MidgeError, match="has no part"):
        ask(
            library.midge_model_open_part, name, c_uint64(1), c_uint64(2**64 - 1), byref(c_void_p())
        )


def test_the_example(build_dir, chat_path, toy):
    command = [build_dir / "examples/generate", chat_path, "5", "6", "7"]
    printed = list(map(int, subprocess.check_output(command).split()))
    expected = [*toy.greedy([5, 6, 7], 20), CLOSE]
    assert printed == expected[: expected.index(CLOSE)] != []
