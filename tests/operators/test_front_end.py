"""The integer audio front end of TFLite Micro's Signal library."""

import numpy as np
import pytest

from rig import Case, Node, Oracle, Tensor, assert_refused, check, constant, describe


def magnitudes(draw, dtype, count, runs=2):
    """An input whose values are spread evenly over the octaves."""
    x = Tensor(dtype, (count,))
    shifts = np.iinfo(dtype).bits - 1
    x.feeds = [
        draw.values(dtype, x.shape) >> draw.values(dtype, x.shape, 0, shifts) for _ in range(runs)
    ]
    return x


@describe("SignalWindow", "int16", examples=30)
def test_window(draw, operator, dtype):
    x = draw.input(dtype, draw.shape(1, 5, empty=False), None)
    window = draw.operand(dtype, x.shape[-1:], None)
    node = Node(operator, [x, window], [x.like(x.shape)], shift=draw.integer(0, 31))
    return Case(node, Oracle.MICRO)


@describe("SignalFftAutoScale", "int16", examples=50)
def test_auto_scale(draw, operator, dtype):
    peak = min(2 ** draw.integer(0, 15), 32767)
    x = draw.input(dtype, (draw.channels(),), None, low=-peak, high=peak - 1)
    x.feeds[1][draw.integer(0, x.shape[0] - 1)] = -peak
    return Case(Node(operator, [x], [x.like(x.shape), Tensor("int32", ())]), Oracle.MICRO)


def energy(x, start, end):
    y = Tensor("uint32", (x.shape[0] // 2,))
    return Node("SignalEnergy", [x], [y], start_index=start, end_index=end)


@describe("SignalEnergy", "int16", examples=20)
def test_energy(draw, operator, dtype):
    bins = draw.channels()
    return Case(energy(draw.input(dtype, (2 * bins,), None), 0, bins), Oracle.MICRO)


def test_energy_is_zero_outside_its_range():
    x = Tensor("int16", (8,), feeds=[np.int16([1, 2, 3, -4, -32768, -32768, 5, 6])] * 2)
    check(Case(energy(x, 1, 3), lambda _: np.uint32([0, 25, 2**31, 0])))


def filter_bank(x, weights, first_bins, first_weights, widths):
    spans = [constant(values, "int16") for values in (first_bins, first_weights, widths)]
    y = Tensor("uint64", (len(widths) - 1,))
    return Node("SignalFilterBank", [x, *weights, *spans], [y], num_channels=len(widths) - 1)


@describe("SignalFilterBank", "uint32", examples=30)
def test_filter_bank(draw, operator, dtype):
    x = draw.input(dtype, (draw.channels(),))
    widths = draw.rng.integers(0, x.shape[0], draw.integer(2, 12), endpoint=True)
    weights = [draw.operand("int16", (int(widths.sum()) + 1,), None) for _ in range(2)]
    first_bins = draw.rng.integers(0, x.shape[0] - widths, endpoint=True)
    node = filter_bank(x, weights, first_bins, np.cumsum(widths) - widths, widths)
    return Case(node, Oracle.MICRO)


def square_root(x, shift):
    return Node("SignalFilterBankSquareRoot", [x, shift], [Tensor("uint32", x.shape)])


@describe("SignalFilterBankSquareRoot", "uint64", examples=30)
def test_square_root(draw, operator, dtype):
    x = magnitudes(draw, dtype, draw.channels())
    return Case(square_root(x, draw.operand("int32", (), low=0, high=15)), Oracle.MICRO)


def test_square_roots_where_rounding_turns():
    roots = [0, 1, 2, 255, 65534, 65535, 65536, 2**32 - 2, 2**32 - 1]
    values = np.uint64([n * n + more for n in roots for more in (0, n, n + 1, 2 * n)])
    x = Tensor("uint64", values.shape, feeds=[values] * 2)
    check(Case(square_root(x, constant(0)), Oracle.MICRO))


@describe("SignalFilterBankSpectralSubtraction", "uint32", examples=40)
def test_spectral_subtraction(draw, operator, dtype):
    x = magnitudes(draw, dtype, draw.channels(), runs=5)
    bits = draw.integer(0, 20)
    even, odd, floor = (int(draw.rng.integers(0, 2**bits, endpoint=True)) for _ in range(3))
    node = Node(
        operator,
        [x],
        [x.like(x.shape), x.like(x.shape)],
        num_channels=x.shape[0],
        smoothing=even,
        one_minus_smoothing=2**bits - even,
        alternate_smoothing=odd,
        alternate_one_minus_smoothing=2**bits - odd,
        min_signal_remaining=floor,
        spectral_subtraction_bits=bits,
        smoothing_bits=draw.integer(0, 12),
        clamping=draw.flag(),
    )
    x.feeds = [feed >> node.options["smoothing_bits"] for feed in x.feeds]  # Or upstream wraps.
    return Case(node, Oracle.MICRO)


def pcan(x, noise, table, shift=6):
    return Node("SignalPCAN", [x, noise, table], [x.like(x.shape)], snr_shift=shift)


@describe("SignalPCAN", "uint32", examples=40)
def test_pcan(draw, operator, dtype):
    count = draw.channels()
    x, noise = (magnitudes(draw, dtype, count) for _ in range(2))
    # These keep each gain positive, and its product within the 32 bits at which upstream wraps.
    table, shift = draw.operand("int16", (125,), None, low=0, high=8000), draw.integer(0, 30)
    offsets = np.where(np.arange(125) % 4 == 2, 16000, -4000).astype(np.int16)
    for values in table.feeds or [table.data]:
        values[2:] += offsets[2:]
    x.feeds = [feed >> max(15 - shift, 0) for feed in x.feeds]
    return Case(pcan(x, noise, table, shift), Oracle.MICRO)


@describe("SignalFilterBankLog", "uint32", examples=40)
def test_log(draw, operator, dtype):
    x = magnitudes(draw, dtype, 500)
    options = {"input_correction_bits": draw.integer(0, 8), "output_scale": draw.integer(1, 2900)}
    x.feeds = [feed >> options["input_correction_bits"] for feed in x.feeds]  # Or upstream wraps.
    return Case(Node(operator, [x], [Tensor("int16", x.shape)], **options), Oracle.MICRO)


def filled(dtype, count, value=1):
    return Tensor(dtype, (count,), feeds=[np.full(count, value, dtype)] * 2)


def test_auto_scale_leaves_the_lowest_sample_alone():
    x = constant([-32768, 3], "int16")
    node = Node("SignalFftAutoScale", [x], [Tensor("int16"), Tensor("int32")])
    check(Case(node, lambda _: [x.data, np.int32(0)]))


@pytest.mark.parametrize(("scale", "expected"), [(64, 1730), (3000, 32767)])
def test_log_of_a_value_past_32_bits(scale, expected):
    x, options = constant([2**31], "uint32"), {"input_correction_bits": 8, "output_scale": scale}
    node = Node("SignalFilterBankLog", [x], [Tensor("int16")], **options)
    check(Case(node, lambda _: np.int16([expected])))


def test_pcan_saturates():
    table = constant([4] * 125, "int16")
    node = pcan(constant([2**30], "uint32"), constant([0], "uint32"), table, shift=0)
    check(Case(node, lambda _: np.uint32([(2**32 - 1 >> 6) - 64])))


def test_spectral_subtraction_saturates():
    x = constant([2**24], "uint32")
    weights = ("smoothing", "one_minus_smoothing", "min_signal_remaining")
    weights += ("alternate_smoothing", "alternate_one_minus_smoothing")
    options = {"num_channels": 1, "spectral_subtraction_bits": 14, "smoothing_bits": 10}
    options |= dict.fromkeys(weights, 0) | {"clamping": False}
    node = Node("SignalFilterBankSpectralSubtraction", [x], [x.like(), x.like()], **options)
    check(Case(node, lambda _: [np.uint32([2**22 - 1]), np.uint32([0])]))


def test_auto_scale_of_nothing():
    node = Node("SignalFftAutoScale", [filled("int16", 0)], [Tensor("int16"), Tensor("int32")])
    check(Case(node, lambda _: [np.int16([]), np.int32(0)]))


def window(count, size, shift=0):
    inputs = [filled("int16", count), filled("int16", size)]
    return Node("SignalWindow", inputs, [Tensor("int16")], shift=shift)


def small_bank(first_bins=(0, 2), first_weights=(0, 2), widths=(2, 2), rising=4):
    weights = [filled("int16", 4), filled("int16", rising)]
    return filter_bank(filled("uint32", 4), weights, first_bins, first_weights, widths)


@pytest.mark.parametrize(
    ("faulty", "cause"),
    [
        (window(6, 4), "whole windows of 4"),
        (window(6, 0), "whole windows of 0"),
        (window(6, 6, shift=32), "shift 32"),
        (energy(filled("int16", 8), 0, 5), "end_index 5"),
        (energy(filled("int16", 8), -1, 4), "start_index -1"),
        (small_bank(rising=3), "expected 4 elements"),
        (small_bank(first_bins=[0]), "expected 2 elements"),
        (square_root(filled("uint64", 2), filled("int16", 1)), "expected int32"),
        (pcan(filled("uint32", 2), filled("uint32", 3), filled("int16", 125)), "2 elements"),
    ],
)
def test_refusal(faulty, cause):
    assert_refused(faulty, cause)


@pytest.mark.parametrize(
    ("faulty", "cause"),
    [
        (small_bank(first_bins=(0, 3)), "span 1 of the filter bank lies outside"),
        (small_bank(first_bins=(-1, 2)), "span 0 of the filter bank lies outside"),
        (small_bank(first_weights=(0, 3)), "span 1 of the filter bank lies outside"),
        (square_root(filled("uint64", 2), constant(32)), "32 bits"),
        (pcan(filled("uint32", 2), filled("uint32", 2, 8), filled("int16", 12)), "past the end"),
    ],
)
def test_bad_data_fails_the_run(faulty, cause):
    assert_refused(faulty, cause, on_invoke=True)
