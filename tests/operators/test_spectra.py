"""Fourier and Hadamard transforms, and the float operators on spectra."""

import numpy as np
import pytest

from rig import (
    Case,
    Node,
    Oracle,
    Tensor,
    assert_refused,
    check,
    constant,
    describe,
    run,
    serialize,
)
from rig.model import as_model
from rig.upstream import run_upstream

TYPE_CODES = {"float32": 0, "int32": 2, "int16": 7}


@describe("RFFT2D", "float32")
def test_rfft2d(draw, operator, dtype):
    x = draw.input(dtype, (*draw.shape(0, 6, empty=False)[:-1], *draw.shape(2, 2, empty=False)))
    lengths = draw.parameter(lambda: [2 ** draw.integer(0, 3), 2 ** draw.integer(1, 7)])
    return Node(operator, [x, lengths], [Tensor("complex64")])


@pytest.mark.parametrize(
    ("shape", "lengths"),
    [((3, 5), (4, 1)), ((2, 2), (1, 1)), ((2, 0, 3), (2, 4)), ((0, 2, 3), (2, 4))],
)
def test_rfft2d_of_one_column_or_of_nothing(draw, shape, lengths):
    x = draw.input("float32", shape)
    node = Node("RFFT2D", [x, constant(lengths)], [Tensor("complex64")])

    def transform(values):
        padded = np.pad(values[x], [(0, 0)] * (len(shape) - 2) + [(0, 4)] * 2)
        return np.complex64(np.fft.rfft2(np.float64(padded), lengths))

    check(Case(node, transform))


@pytest.mark.parametrize(
    ("frames", "samples", "width"), [(4, 3, 2), (37, 100, 128), (17, 70, 64), (35, 512, 512)]
)
def test_rfft2d_of_many_frames(draw, frames, samples, width):
    x = draw.input("float32", (frames, 1, samples))
    check(Node("RFFT2D", [x, constant([1, width])], [Tensor("complex64")]), outliers=True)


def draw_length(draw):
    return 2 ** draw.integer(1, 5) * draw.choice(1, 3, 5, 9, 15, 25, 32)


@describe("SignalRfft SignalIrfft", "float32 int16 int32")
def test_signal_transform(draw, operator, dtype):
    length, rows = max(draw_length(draw), 4), draw.shape(1, 4, empty=False)[:-1]
    if operator == "SignalRfft":
        widths = draw.choice(length, draw.integer(1, length)), length + 2
    else:
        widths = length + 2, length
    # TFLite Micro overflows on louder signals, and on an int32 bin of 2^30.
    loudest = 0.7 if (operator, dtype) == ("SignalRfft", "int16") else 0.49
    peak = 8 if dtype == "float32" else int(loudest * np.iinfo(dtype).max)
    bounds = {"low": -peak, "high": peak}
    x = draw.input(dtype, (*rows, widths[0]), None, **bounds)
    node = Node(operator, [x], [x.like((*rows, widths[1]))], T=TYPE_CODES[dtype], fft_length=length)
    # TFLite Micro works in float32, so its error grows with the length.
    return Case(node, Oracle.MICRO, tolerance=2e-6 * length**0.5)


@pytest.mark.parametrize("length", [8, 20, 64])
def test_int32_bins_on_which_tflite_micro_overflows(length):
    square = np.int32(np.repeat([1, -1], length // 2) * (2**31 - 2**10))
    x = Tensor("int32", (length,), feeds=[square, -square])
    results = run(Node("SignalRfft", [x], [x.like()], fft_length=length))
    for feed, [found] in zip(x.feeds, results, strict=True):
        expected = (np.fft.rfft(np.float64(feed)) / length).view("f8")
        assert abs(expected).max() > 2**30
        np.testing.assert_allclose(found, expected, 0, 32)  # Each pass rounds a few times.


@pytest.mark.parametrize("dtype", TYPE_CODES)
def test_two_points_on_which_tflite_micro_crashes(dtype):
    x = Tensor(dtype, (2,), feeds=[np.array([600, 200], dtype)] * 2)
    forward = Node("SignalRfft", [x], [x.like()], fft_length=2)
    back = Node("SignalIrfft", forward.outputs, [x.like()], fft_length=2)
    divisor = 1 if dtype == "float32" else 2  # In fixed point, both directions divide.
    check(Case(forward, lambda _: np.array([800, 0, 400, 0], dtype) // divisor))
    check(Case([forward, back], lambda values: values[x] // divisor))


def loud_transform(draw, operator, dtype, length):
    """A node whose rows reach full scale, and its results in real numbers."""
    least, most = np.iinfo(dtype).min, np.iinfo(dtype).max
    widths = (length, length + 2) if operator == "SignalRfft" else (length + 2, length)
    rows = draw.values(dtype, (600, widths[0]))
    tones = np.outer(draw.rng.integers(0, length, 300), np.arange(widths[0])) / length
    rows[:300] = np.where(np.cos(2 * np.pi * (tones + draw.rng.random((300, 1)))) < 0, least, most)
    rows[450:] = rows[450:] * 0.6
    rows[0], rows[1] = least, most
    x = Tensor(dtype, rows.shape, feeds=[rows, rows])
    node = Node(operator, [x], [x.like((600, widths[1]))], T=TYPE_CODES[dtype], fft_length=length)
    if operator == "SignalRfft":
        exact = np.fft.rfft(np.float64(rows)).view(np.float64) / length
    else:
        exact = np.fft.irfft(np.float64(rows).view(np.complex128))
    return node, np.clip(exact, least, most)


@pytest.mark.parametrize("operator", ["SignalRfft", "SignalIrfft"])
@pytest.mark.parametrize("dtype", ["int16", "int32"])
@pytest.mark.parametrize("length", [2, 8, 12, 20, 32, 512])
def test_a_fixed_point_transform_at_full_scale_does_not_wrap(draw, operator, dtype, length):
    node, exact = loud_transform(draw, operator, dtype, length)
    assert np.abs(run(node)[0][0] - exact).max() <= 32  # A wrap is worth 128 or more.


@pytest.mark.parametrize("operator", ["SignalRfft", "SignalIrfft"])
@pytest.mark.parametrize("length", [20, 32])
def test_loud_rows_that_do_not_wrap_keep_the_bits_of_tflite_micro(draw, operator, length):
    node, exact = loud_transform(draw, operator, "int16", length)
    (theirs,), _ = run_upstream(Oracle.MICRO, serialize(node), as_model(node).feeds, 1)
    is_right = np.abs(theirs - exact).max(axis=1) <= 32
    assert 100 < is_right.sum() < len(is_right)
    np.testing.assert_array_equal(run(node)[0][0][is_right], theirs[is_right])


@pytest.mark.parametrize("length", [2, 6, 20])
def test_signal_rfft_crops_a_long_row(draw, length):
    x = draw.input("float32", (2, 25))
    node = Node("SignalRfft", [x], [x.like()], fft_length=length)
    check(Case(node, lambda v: np.complex64(np.fft.rfft(np.float64(v[x]), length)).view("f4")))


@pytest.mark.parametrize("dtype", TYPE_CODES)
def test_signal_rfft_pads_an_empty_row(draw, dtype):
    x = draw.input(dtype, (2, 0), None)
    check(
        Case(Node("SignalRfft", [x], [x.like()], fft_length=4), lambda _: np.zeros((2, 6), dtype))
    )


@describe("AudioSpectrogram", "float32")
def test_spectrogram(draw, operator, dtype):
    x = draw.input(dtype, (draw.integer(1, 400), draw.integer(1, 3)))
    options = {
        "window_size": draw.integer(2, 140),
        "stride": draw.integer(1, 150),
        "magnitude_squared": draw.flag(),
    }
    return Node(operator, [x], [x.like()], **options)


def mfcc(x, rate, low=20.0, high=4000.0, bands=40, coefficients=13):
    return Node(
        "Mfcc",
        [x, rate],
        [x.like()],
        lower_frequency_limit=low,
        upper_frequency_limit=high,
        filterbank_channel_count=bands,
        dct_coefficient_count=coefficients,
    )


@describe("Mfcc", "float32")
def test_mfcc(draw, operator, dtype):
    x = draw.input(dtype, (draw.integer(1, 2), draw.integer(1, 4), draw.integer(2, 300)), low=0)
    rate = draw.operand("int32", draw.choice((), (1,)), low=7000, high=48000)
    low, bands = draw.integer(0, 1000) / 2, draw.integer(1, 45)
    return mfcc(x, rate, low, low + draw.integer(10, 3000), bands, draw.integer(1, bands))


def test_mfcc_past_the_end_of_the_spectrum_fails_the_run(draw):
    node = mfcc(draw.input("float32", (1, 1, 129), low=0), constant(6000), high=4000.0)
    assert_refused(node, "(Mfcc): the upper frequency limit is above half", on_invoke=True)


@describe("aeq.hadamard_rotation", "float32", examples=40)
def test_hadamard_rotation(draw, operator, dtype):
    size = 2 ** draw.integer(0, 8)
    x = draw.input(dtype, (*draw.shape(2, 3, empty=False)[:-1], size * draw.integer(1, 3)))
    signs = [1] * size
    node = Node(operator, [x], [x.like(x.shape)], hadamard_size=size, random_binary_vector=signs)
    return Case(node, Oracle.BUILTIN)


@pytest.mark.parametrize("shape", [(8,), (2, 3, 2, 4), (0, 4)])
def test_hadamard_rotation_of_any_rank(draw, shape):
    x = draw.input("float32", shape)
    matrix = np.kron([[1, 1], [1, -1]], [[1, 1], [1, -1]]) / 2
    node = Node("aeq.hadamard_rotation", [x], [x.like()], hadamard_size=4)
    check(Case(node, lambda v: np.float32(v[x].reshape(-1, 4) @ matrix).reshape(shape)))


def f32(*shape):
    return Tensor("float32", shape, feeds=[np.zeros(shape, np.float32)] * 2)


def rfft2d(x, lengths):
    return Node("RFFT2D", [x, constant(lengths)], [Tensor("complex64")])


def unary(operator, *shape, **options):
    return Node(operator, [f32(*shape)], [f32()], **options)


@pytest.mark.parametrize(
    ("faulty", "cause"),
    [
        (rfft2d(f32(4), [1, 4]), "at least rank 2"),
        (rfft2d(f32(4, 4), [4]), "expected 2 elements"),
        (rfft2d(f32(4, 4), [4, 6]), "length 6, expected a power of two"),
        (rfft2d(f32(4, 4), [0, 4]), "length 0, expected a power of two"),
        (rfft2d(f32(4, 4), [1, 2**25]), "the limit is 16777216"),
        (rfft2d(f32(4, 4), [2**24, 2**24]), "limit"),
        (unary("SignalRfft", 8), "no number for the option fft_length"),
        (unary("SignalRfft", fft_length=8), "at least rank 1"),
        (unary("SignalRfft", 8, fft_length=9), "expected an even one"),
        (unary("SignalRfft", 8, fft_length=14), "no prime factor above 5"),
        (unary("SignalIrfft", 8, fft_length=8), "at least 5 pairs"),
        (unary("AudioSpectrogram", 8, window_size=4, stride=1), "expected rank 2"),
        (unary("AudioSpectrogram", 8, 1, window_size=1, stride=1), "window_size 1"),
        (unary("AudioSpectrogram", 8, 1, window_size=4, stride=0), "stride 0"),
        (mfcc(f32(1, 1, 1), constant(8000)), "has 1 bins"),
        (mfcc(f32(1, 1, 9), constant([8000] * 2)), "expected 1 elements"),
        (mfcc(f32(1, 1, 9), constant(8000), high=20.0), "upper_frequency_limit 20"),
        (mfcc(f32(1, 1, 9), constant(8000), bands=12), "dct_coefficient_count 13"),
        (unary("aeq.hadamard_rotation", 2, 6, hadamard_size=3), "expected a power of two"),
        (unary("aeq.hadamard_rotation", 2, 6, hadamard_size=4), "whole blocks of 4"),
        (
            unary("aeq.hadamard_rotation", 1, 2, hadamard_size=2, random_binary_vector=[1, -1]),
            "has -1 in random_binary_vector",
        ),
    ],
)
def test_refusal(faulty, cause):
    assert_refused(faulty, cause)


def test_a_bad_sample_rate_fails_the_run():
    assert_refused(mfcc(f32(1, 1, 9), constant(0)), "sample rate is 0", on_invoke=True)
