"""Inputs and outputs in the caller's memory, through <midge/binding.h>."""

import ctypes
import mmap
from dataclasses import replace

import numpy as np
import pytest

from rig import Draw, Graph, MidgeError, Node, Tensor, c_api, constant, serialize
from rig.c_api import Status, libc, midge
from rig.case import kept_on_failure
from rig.control import Block
from rig.description import scaled
from rig.library import ON_HEAP, Configuration, call, interpreter
from rig.pages import touched_pages, untouched_floats

NONE = -1


def binding(*buffers, **options):
    return replace(ON_HEAP, bound_buffers=buffers, **options)


def invoke(net):
    call(midge().midge_invoke, net.handle)


def kernels(net):
    """Invokes, and gives the kernel of each step."""
    steps = set()
    net._invoke_profiled(steps)
    return {step.kernel for step in steps}


# Random graphs ------------------------------------------------------------------------------------

SHAPE, OTHER_SHAPE, COUNT = (4, 8), (8, 4), 32
GUARD = np.float32(-12345)


def shaped(tensors, shape):
    for tensor in tensors:
        tensor.shape = shape
    return tensors[0]


def update(block, data, source, starts):
    """Writes a corner of `source` into `data`."""
    corner = shaped([block.apply("SLICE", source, constant([1, 0]), constant([2, 3]))], (2, 3))
    return shaped([block.apply("DYNAMIC_UPDATE_SLICE", data, corner, starts)], data.shape)


def add_random_node(draw, block, pool, controls):
    starts, flag, rounds = controls
    x = pool[-1] if draw.one_in(3) else draw.choice(*pool)
    y = draw.choice(*(tensor for tensor in pool if tensor.shape == x.shape))
    kind = draw.choice(*["update"] * 4, *["reshape", "unary", "add"] * 2, "if", "loop", "composite")
    if kind == "reshape":
        shape = draw.choice(SHAPE, OTHER_SHAPE)
        return shaped([block.apply("RESHAPE", x, constant(shape))], shape)

    def updating(inner, data, source, at):
        return [update(inner, data, source, at)]

    if kind == "update":
        results = updating(block, x, y, starts)
    elif kind == "unary":
        results = [block.apply(draw.choice("NEG", "ABS", "RELU"), x)]
    elif kind == "add":
        results = [block.add(x, y)]
    elif kind == "if":
        results = block.branch(flag, updating, lambda _, data, *__: [data], x, y, starts)
    elif kind == "loop":
        results = block.repeat(rounds, lambda b, _, u, v: [v, b.apply("NEG", u)], x, y)
    else:
        results = block.composite(updating, x, y, starts)
    return shaped(results, x.shape)


def random_graph(draw):
    """Returns the graph, and how many of its first inputs have COUNT floats."""
    block = Block()
    inputs = [Tensor("float32", SHAPE) for _ in range(draw.integer(1, 3))]
    controls = [Tensor("int32", (2,)), Tensor("bool", (1,)), Tensor("int32", ())]
    keys = Tensor("float32", (COUNT,))
    pool, outputs = list(inputs), []
    for _ in range(draw.integer(1, 9)):
        if draw.one_in(15):  # The nodes after this one are planned during the run.
            outputs.append(block.distinct(keys))
        pool.append(add_random_node(draw, block, pool, controls))
    outputs += [pool[-1], *(draw.choice(*pool) for _ in range(draw.integer(0, 3)))]
    return block.graph([*inputs, *controls, keys], outputs), len(inputs)


def random_buffers(draw, graph, input_count):
    inputs = [i for i in draw.permutation(range(input_count)) if not draw.one_in(5)]
    buffers = []
    for output in draw.permutation(range(len(graph.outputs))):
        if not draw.one_in(5):
            buffers.append((inputs.pop() if inputs and not draw.one_in(4) else NONE, output))
    return buffers + [(position, NONE) for position in inputs]


def random_feeds(draw, input_count):
    def floats(shape):
        return draw.rng.integers(-9, 10, shape).astype(np.float32)

    return [
        *(floats(SHAPE) for _ in range(input_count)),
        draw.rng.integers(0, 5, 2).astype(np.int32),
        np.array([draw.flag()]),
        np.array(draw.integer(0, 3), np.int32),
        floats(COUNT),
    ]


def check_run(net, buffers, feeds, expected):
    """Binds fresh memory, at the weakest alignment and with guards on both sides."""
    blocks = [np.full(COUNT + 4, GUARD) for _ in buffers]
    for number, (position, _) in enumerate(buffers):
        if position != NONE:
            blocks[number][2:-2] = feeds[position].ravel()
        net.bind(number, blocks[number][2:-2])
    for position, array in enumerate(feeds):
        if all(position != bound for bound, _ in buffers):
            net.set_input(position, array)
    invoke(net)

    for position, array in enumerate(expected):
        np.testing.assert_array_equal(net.output(position), array, strict=True)
    for block, (source, result) in zip(blocks, buffers, strict=True):
        held = (feeds[source] if result == NONE else expected[result]).ravel()
        np.testing.assert_array_equal(block[2 : 2 + held.size], held)
        assert [*block[:2], *block[-2:]] == [GUARD] * 4


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"backends": "reference"},
        {"skip_rewrites": True},
        {"overwrite_inputs": True},
        {"keep_all_tensors": True},
    ],
    ids=lambda options: next(iter(options), "default"),
)
def test_bound_graphs_give_the_results_of_unbound_ones(options):
    for seed in range(scaled(150)):
        draw = Draw.seeded(seed)
        graph, input_count = random_graph(draw)
        buffers = random_buffers(draw, graph, input_count)
        file = serialize(graph)
        with (
            kept_on_failure(file),
            interpreter(file, replace(ON_HEAP, backends="reference")) as unbound,
            interpreter(file, binding(*buffers, **options)) as net,
        ):
            for _ in range(2):
                feeds = random_feeds(draw, input_count)
                check_run(net, buffers, feeds, unbound.invoke(feeds))


# A cache ------------------------------------------------------------------------------------------

ROWS, WIDTH = 256, 1024


def cache_model(*, attends):
    """Writes a row of the cache. If it attends, a second output has each row's product with it."""
    cache, row = Tensor("float32", (ROWS, WIDTH)), Tensor("float32", (1, WIDTH))
    starts, block = Tensor("int32", (2,)), Block()
    outputs = [block.apply("DYNAMIC_UPDATE_SLICE", cache, row, starts)]
    if attends:
        outputs.append(block.apply("BATCH_MATMUL", outputs[0], row, adj_y=True))
    return serialize(block.graph([cache, row, starts], outputs))


def set_row(net, position, value):
    net.set_input(1, np.full((1, WIDTH), value, np.float32))
    net.set_input(2, np.array([position, 0], np.int32))


@pytest.mark.parametrize("backends", [None, "reference"])
def test_a_decoding_step_copies_only_the_new_position(backends):
    file, cache = cache_model(attends=True), np.zeros((ROWS, WIDTH), np.float32)
    tight = {"max_memory": cache.nbytes // 2, "backends": backends}
    with pytest.raises(MidgeError, match="max_memory"), interpreter(file, binding(**tight)):
        pass
    with interpreter(file, binding(backends=backends)) as unbound:
        assert any("copy" in kernel for kernel in kernels(unbound))
    with interpreter(file, binding((0, 0), **tight)) as net:
        net.bind(0, cache)
        for position in range(3):
            set_row(net, position, position + 1)
            assert not any("copy" in kernel for kernel in kernels(net))
        assert net.output(1)[:4, 0].tolist() == [3 * WIDTH, 6 * WIDTH, 9 * WIDTH, 0]
    assert cache.sum(axis=1)[:4].tolist() == [WIDTH, 2 * WIDTH, 3 * WIDTH, 0]


def test_only_the_pages_of_the_new_position_are_touched():
    cache = untouched_floats(ROWS * WIDTH)
    with interpreter(cache_model(attends=False), binding((0, 0))) as net:
        net.bind(0, cache)
        net.resize((ROWS, WIDTH), (1, WIDTH), (2,))
        net.reset()
        assert touched_pages(cache) == []
        set_row(net, 100, 1)
        invoke(net)
        assert touched_pages(cache) == [100 * WIDTH * 4 // mmap.PAGESIZE]


def cancel_after(net, steps):
    left = iter(range(steps, 0, -1))
    report = c_api.Report(lambda *_: next(left) == 1 and midge().midge_cancel(net.handle))
    profiler = c_api.Profiler(ctypes.cast(libc.labs, ctypes.c_void_p), report)
    with pytest.raises(MidgeError, match="cancelled"):
        call(midge().midge_invoke_profiled, net.handle, profiler)


@pytest.mark.parametrize("reads_old_value", [False, True])
@pytest.mark.parametrize("steps", [1, 2, 3])
def test_a_cancel_keeps_what_is_outside_the_slice(steps, reads_old_value):
    """As the last reader of the old value, NEG may overwrite it."""
    cache, starts, block = Tensor("float32", SHAPE), Tensor("int32", (2,)), Block()
    updated = block.apply("DYNAMIC_UPDATE_SLICE", cache, constant([[5]], "float32"), starts)
    negated = block.apply("NEG", cache if reads_old_value else updated)
    total = block.apply("SUM", negated, constant([0, 1]))
    memory = np.full(COUNT, 7, np.float32)
    file = serialize(block.graph([cache, starts], [updated, total]))
    with interpreter(file, binding((0, 0), backends="reference")) as net:
        net.bind(0, memory)
        cancel_after(net, steps)
    assert memory[0] in (5, 7)
    assert (memory[1:] == 7).all()


def test_a_fused_group_that_runs_late_reads_the_old_value():
    cache, starts, block = Tensor("float32", SHAPE), Tensor("int32", (2,)), Block()
    negated = block.apply("NEG", cache)
    updated = block.apply("DYNAMIC_UPDATE_SLICE", cache, constant([[5]], "float32"), starts)
    file = serialize(block.graph([cache, starts], [updated, block.add(negated, updated)]))
    memory = np.ones(SHAPE, np.float32)
    with interpreter(file, binding((0, 0))) as net:
        net.bind(0, memory)
        invoke(net)
        assert (memory[0, :2].tolist(), net.output(1)[0, :2].tolist()) == ([5, 1], [4, 0])


# Wrong calls --------------------------------------------------------------------------------------


@pytest.fixture(scope="module")
def adder():
    a, b = Tensor("float32", (4,)), Tensor("float32", (4,))
    return serialize(Node("ADD", [a, b], [a.like()]))


def refused(reason):
    return pytest.raises(MidgeError, match=reason, check=lambda e: e.status == Status.ARGUMENT)


@pytest.mark.parametrize(
    ("configuration", "reason"),
    [
        (binding((2, NONE)), "no input 2"),
        (binding((NONE, -2)), "no output -2"),
        (binding((NONE, NONE)), "neither an input nor an output"),
        (binding((0, 0), (0, NONE)), "input 0 is in two"),
        (binding((0, 0), (1, 0)), "output 0 is in two"),
        (binding(*[(0, 0)] * 4), "only 3 inputs and outputs"),
        (Configuration(bound_buffers=[(0, 0)]), "needs an interpreter on the heap"),
    ],
)
def test_wrong_declarations_are_refused(adder, configuration, reason):
    with refused(reason), interpreter(adder, configuration):
        pass


def test_strings_and_repeated_inputs_cannot_be_bound():
    text, x = Tensor("string", (1,)), Tensor("float32", (1,))
    file = serialize(Graph([], [text, x, x], [text, x]))
    for buffer, reason in ((0, NONE), "type string"), ((2, NONE), "listed as two inputs"):
        with refused(reason), interpreter(file, binding(buffer)):
            pass


def test_wrong_memory_is_refused_and_the_earlier_binding_stays(adder):
    memory = np.arange(16, dtype=np.float32)
    with interpreter(adder, binding((0, 0))) as net:
        assert midge().midge_input(net.handle, 0).data is None
        with refused("given no memory"):
            invoke(net)
        net.bind(0, memory)
        for number, wrong, reason in (
            (0, memory[4:7], "needs 16 bytes, but its buffer has 12"),
            (0, memory[1:], "aligned to 8"),
            (1, memory, "no buffer 1"),
        ):
            with refused(reason):
                net.bind(number, wrong)
        size, data = ctypes.sizeof(c_api.Binding), memory.ctypes.data
        for fields, reason in (
            ((0, 0, data, 16), "the size 0"),
            ((size, 1, data, 16), "kind 1"),
            ((size, 0, None, 16), "data is NULL"),
        ):
            with pytest.raises(MidgeError, match=reason):
                call(midge().midge_bind, net.handle, 0, c_api.Binding(*fields))
        net.set_input(1, np.ones(4, np.float32))
        invoke(net)
        assert memory[:5].tolist() == [1, 2, 3, 4, 4]
        call(midge().midge_bind, net.handle, 0, None)
        with refused("given no memory"):
            invoke(net)


def test_overlaps_are_refused(adder):
    memory = np.ones(16, np.float32)
    with interpreter(adder, binding((0, NONE), (NONE, 0))) as net:
        net.bind(0, memory[4:])
        for start in 2, 4, 6:
            net.bind(1, memory[start:])
            with refused("overlaps that of tensor"):
                invoke(net)
        own = (ctypes.c_float * 4).from_address(midge().midge_input(net.handle, 1).data)
        net.bind(1, np.ctypeslib.as_array(own))
        with refused("the interpreter's own memory"):
            invoke(net)
        net.bind(1, memory)  # It ends where the input starts, though more of it was offered.
        net.set_input(1, np.ones(4, np.float32))
        invoke(net)
    assert memory[:5].tolist() == [2, 2, 2, 2, 1]


def test_a_binding_stays_through_a_resize_if_it_is_large_enough(adder):
    memory = np.ones(6, np.float32)
    with interpreter(adder, binding((0, 0))) as net:
        net.bind(0, memory)
        net.resize((8,), (8,))
        assert midge().midge_input(net.handle, 0).data is None
        with refused("needs 32 bytes, but its buffer has 24"):
            invoke(net)
        net.resize((5,), (5,))
        net.set_input(1, np.ones(5, np.float32))
        invoke(net)
    assert memory.tolist() == [2, 2, 2, 2, 2, 1]


def test_planning_again_keeps_the_inputs_and_a_failure_keeps_the_bindings(adder):
    def replan(*pair):
        call(midge().midge_interpreter_replan, net.handle, None, (ctypes.c_int32 * 2)(*pair), 1)

    memory = np.ones(2, np.float32)
    with interpreter(adder) as net:
        net.resize((2,), (2,))
        net.set_input(1, np.array([5, 6], np.float32))
        replan(0, 0)
        net.bind(0, memory)
        with refused("no input 9"):
            replan(9, 0)
        invoke(net)
    assert memory.tolist() == [6, 7]


def test_an_earlier_plan_gets_the_present_bindings(adder):
    pairs = [(0, 0), (0, 0), (1, 0), (1, 0), (0, 0)]
    with interpreter(adder) as net:
        for pair in pairs:
            call(midge().midge_interpreter_replan, net.handle, None, (ctypes.c_int32 * 2)(*pair), 1)
            for length in (2, 3, 2):
                net.resize((length,), (length,))
                memory = np.full(3, 10, np.float32)
                net.bind(0, memory)
                net.set_input(1 - pair[0], np.ones(length, np.float32))
                invoke(net)
                assert memory.tolist() == [11] * length + [10] * (3 - length)


def test_an_output_whose_size_depends_on_data_must_fit():
    keys, block = Tensor("float32", (4,)), Block()
    memory = np.zeros(4, np.float32)
    with interpreter(
        serialize(block.graph([keys], [block.distinct(keys)])), binding((NONE, 0))
    ) as net:
        net.bind(0, memory[:2])
        assert net.invoke([np.array([5, 6, 5, 6], np.float32)])[0].tolist() == [5, 6]
        with refused("needs 12 bytes, but its buffer has 8"):
            net.invoke([np.array([1, 2, 3, 3], np.float32)])
    assert memory.tolist() == [5, 6, 0, 0]
