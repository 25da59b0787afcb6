"""The operators that keep part of a stream from one run to the next."""

import numpy as np
import pytest

from rig import Case, MidgeError, Node, Oracle, Tensor, assert_refused, check, describe, serialize
from rig.c_api import Status
from rig.compare import assert_same
from rig.library import interpreter
from rig.upstream import run_upstream

RUNS = 8


def stream(draw, dtype, shape):
    return Tensor(dtype, shape, feeds=[draw.values(dtype, shape) for _ in range(RUNS)])


def draw_rows(draw):
    return draw.shape(1, 4, empty=False)[:-1]


@describe("SignalDelay", "int16", examples=30)
def test_delay(draw, operator, dtype):
    x = stream(draw, dtype, (*draw_rows(draw), draw.channels()))
    node = Node(operator, [x], [x.like(x.shape)], delay_length=draw.integer(0, 50))
    return Case(node, Oracle.MICRO)


@describe("SignalOverlapAdd", "float32 int16", examples=40)
def test_overlap_add(draw, operator, dtype):
    rows, frames, size = draw_rows(draw), draw.integer(1, 3), draw.channels()
    step = draw.integer(1, size)
    x = stream(draw, dtype, (*rows, frames, size))
    y = x.like((*rows, frames * step))
    return Case(Node(operator, [x], [y], T=7 * (dtype == "int16"), frame_step=step), Oracle.MICRO)


def micro_where(node, is_written):
    """TFLite Micro as a formula, with zeros for what it leaves unwritten in the first output.

    `is_written(run, outputs)` gives the mask.
    """
    file, feeds = serialize(node), []

    def formula(values):
        feeds.append([values[node.inputs[0]]])
        outputs = run_upstream(Oracle.MICRO, file, feeds, len(node.outputs))[-1]
        return [outputs[0] * is_written(len(feeds) - 1, outputs), *outputs[1:]]

    return formula


@describe("SignalFramer", "int16", examples=40)
def test_framer(draw, operator, dtype):
    rows, hops, size = draw_rows(draw), draw.integer(1, 3), draw.integer(1, 20)
    prefill = draw.flag()
    step = draw.integer(1, size if prefill else size + 3)
    x = stream(draw, dtype, (*rows, hops * step))
    outputs = [x.like((*rows, hops, size)), Tensor("bool", ())]
    node = Node(operator, [x], outputs, frame_size=size, frame_step=step, prefill=prefill)

    def is_written(run, _):
        samples = (run * hops + np.arange(1, hops + 1)) * step
        return (prefill | (samples >= size))[:, None]

    return Case(node, micro_where(node, is_written))


def stacker(x, left, right, step):
    return Node(
        "SignalStacker",
        [x],
        [x.like((x.shape[0] * (left + right + 1),)), Tensor("bool", ())],
        num_channels=x.shape[0],
        stacker_left_context=left,
        stacker_right_context=right,
        stacker_step=step,
    )


@describe("SignalStacker", "int16", examples=40)
def test_stacker(draw, operator, dtype):
    left, right = draw.integer(0, 3), draw.integer(0, 3)
    x = stream(draw, dtype, (draw.channels(),))
    node = stacker(x, left, right, draw.integer(1, left + right + 1))
    return Case(node, micro_where(node, lambda _, outputs: outputs[1]))


def circular_buffer(x, slots, **options):
    return Node("CIRCULAR_BUFFER", [x], [x.like((x.shape[0], slots, *x.shape[2:]))], **options)


@describe("CIRCULAR_BUFFER", "int8", examples=30)
def test_circular_buffer(draw, operator, dtype):
    x = stream(draw, dtype, (1, 1, draw.integer(1, 3), draw.channels()))
    options = {"cycles_max": 1} if draw.flag() else {}
    slots = draw.integer(1, 6) if options else draw.choice(5, 13, 25)
    node = circular_buffer(x, slots, **options)
    ages = np.arange(slots)[::-1, None, None]
    return Case(node, micro_where(node, lambda run, _: ages <= run))


@pytest.mark.parametrize(("options", "period"), [({}, 2), ({"cycles_max": 3}, 3)])
def test_a_circular_buffer_ends_the_runs_between_its_strides(draw, options, period):
    x = stream(draw, "int8", (2, 1, 1, 3))
    history = np.concatenate([np.zeros((2, 4, 1, 3), np.int8), *x.feeds], axis=1)
    with interpreter(serialize(circular_buffer(x, 4, **options))) as net:
        for run, feed in enumerate(x.feeds, 1):
            if run % period == 0:
                assert_same([net.invoke([feed])], [[history[:, run : run + 4]]])
                continue
            with pytest.raises(MidgeError, match="waits for more input") as stop:
                net.invoke([feed])
            assert stop.value.status == Status.CANCELLED


def framer(x, size, step, prefill=False):
    outputs = [x.like(), Tensor("bool")]
    return Node("SignalFramer", [x], outputs, frame_size=size, frame_step=step, prefill=prefill)


def test_a_frame_shorter_than_its_step_needs_no_prefill(draw):
    x = stream(draw, "int16", (10,))
    check(Case(framer(x, 2, 5, True), lambda values: [values[x].reshape(2, 5)[:, :2], True]))


def test_a_reset_starts_the_stream_again(draw):
    x = stream(draw, "int16", (3,))
    with interpreter(serialize(stacker(x, 2, 1, 2))) as net:
        first = [net.invoke([feed]) for feed in x.feeds[:5]]
        net.reset()
        assert_same([net.invoke([feed]) for feed in x.feeds[:5]], first)


def zeros(dtype, *shape):
    return Tensor(dtype, shape, feeds=[np.zeros(shape, dtype)] * 2)


def unary(operator, *shape, **options):
    return Node(operator, [zeros("int16", *shape)], [Tensor("int16")], **options)


@pytest.mark.parametrize(
    ("node", "shape"),
    [
        (unary("SignalDelay", 0, 4, delay_length=3), (0, 4)),
        (unary("SignalDelay", 4, 0, delay_length=3), (4, 0)),
        (unary("SignalDelay", 0, delay_length=0), (0,)),
        (unary("SignalOverlapAdd", 0, 2, 4, frame_step=3), (0, 6)),
        (unary("SignalOverlapAdd", 2, 0, 4, frame_step=3), (2, 0)),
        (framer(zeros("int16", 0, 4), 3, 2, True), (0, 2, 3)),
        (framer(zeros("int16", 2, 0), 3, 2), (2, 0, 3)),
    ],
)
def test_an_empty_stream(node, shape):
    check(Case(node, lambda _: [np.zeros(shape, np.int16), True][: len(node.outputs)]))


@pytest.mark.parametrize(
    ("faulty", "cause"),
    [
        (unary("SignalDelay", delay_length=1), "at least rank 1"),
        (unary("SignalDelay", 4, delay_length=-1), "delay_length -1"),
        (unary("SignalDelay", 4, 4, delay_length=2**31 - 1), "the limit is 2 GiB"),
        (unary("SignalOverlapAdd", 4, frame_step=1), "at least rank 2"),
        (unary("SignalOverlapAdd", 1, 4, frame_step=5), "frame_step 5"),
        (framer(zeros("int16", 5), 4, 2), "whole steps of 2"),
        (framer(zeros("int16", 4), 4, 0), "frame_step 0"),
        (framer(zeros("int16", *[1] * 8), 4, 1), "rank 9"),
        (stacker(zeros("int16", 4), 1, 1, 4), "stacker_step 4"),
        (stacker(zeros("int16", 4, 2), 1, 1, 1), "expected 4 elements"),
        (circular_buffer(zeros("int8", 1, 2, 1, 4), 3), "not a slot of [1, 3, 1, 4]"),
        (circular_buffer(zeros("int8", 1, 1, 1, 4), 0), "not a slot of [1, 0, 1, 4]"),
        (circular_buffer(zeros("int8", 1, 1, 2, 96), 3), "needs the option cycles_max"),
    ],
)
def test_refusal(faulty, cause):
    assert_refused(faulty, cause)
