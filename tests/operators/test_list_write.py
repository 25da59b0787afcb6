"""`list[i] = item`, as TensorFlow's converter spells it, has a fixed shape."""

import pytest

from rig import Case, MidgeError, Node, assert_refused, check, constant, describe, run
from rig.control import Block, fed
from rig.library import Configuration
from rig.recurrent import variable


def write(items, index, item, step=1):
    """Returns the block, its first slice and the result."""
    block, rank = Block(), len(items.shape)

    def vector(first, rest):
        return block.join(
            block.apply("RESHAPE", first, constant([1])), constant([rest] * (rank - 1))
        )

    following = block.add(index, constant(step))
    head = block.apply("SLICE", items, constant([0] * rank), vector(index, -1))
    tail = block.apply("SLICE", items, vector(following, 0), constant([-1] * rank))
    return block, head, block.join(head, item, tail)


@describe("CONCATENATION", "float32 int8 int64", examples=30)
def test_write_runs_in_a_fixed_buffer(draw, operator, dtype):
    length, *rest = draw.shape(2, 4, empty=False)
    items = draw.operand(dtype, (length, *rest))
    item = draw.input(dtype, (draw.choice(1, 1, 2), *rest), items.quantization)
    index = draw.input("int32", (), low=0, high=length - 1)
    return write(items, index, item)[0].nodes


def test_what_only_resembles_a_write_is_still_sliced(draw):
    items, item, index = (
        draw.input("float32", (5, 3)),
        draw.input("float32", (1, 3)),
        fed("int32", 2, 1),
    )
    check(Case(write(items, index, item, step=2)[0].nodes, dynamic=True))
    block, head, result = write(items, index, item)
    check(Case(block.graph([items, index, item], [head, result]), dynamic=True))
    block, head, result = write(items, index, item)
    block.nodes.insert(-1, Node("ABS", [head], [head.like()]))
    check(Case(block.nodes, dynamic=True))


def test_index_outside_the_list(draw):
    block, _, _ = write(
        draw.input("float32", (5, 3)), fed("int32", 5, 5), draw.input("float32", (1, 3))
    )
    assert_refused(block.nodes, "index 5", on_invoke=True)


@pytest.mark.parametrize("overwrite_inputs", [False, True])
def test_a_slice_cannot_be_an_input_too(draw, overwrite_inputs):
    """The option decides whether this is taken for a write, and so when the fault is met."""
    inputs = [draw.input("float32", (5, 3)), fed("int32", 2, 1), draw.input("float32", (1, 3))]
    block, head, result = write(*inputs)
    head.shape, head.feeds = inputs[2].shape, inputs[2].feeds
    configuration = Configuration(on_heap=True, overwrite_inputs=overwrite_inputs)
    with pytest.raises(MidgeError, match="already has a value"):
        run(block.graph([*inputs, head], [result]), configuration)


@pytest.mark.parametrize("side", ["inputs", "outputs"])
def test_any_tensor_of_a_write_may_be_found_omitted(draw, side):
    """The slices look ahead, at nodes that nothing has checked yet."""
    inputs = [draw.input("float32", (5, 3)), fed("int32", 2, 1), draw.input("float32", (1, 3))]
    block, _, result = write(*inputs)
    graph = block.graph(inputs, [result])
    for node in graph.nodes:
        tensors = getattr(node, side)
        for position, tensor in enumerate(tensors):
            tensors[position] = None
            with pytest.raises(MidgeError, match=r"omitted|shape"):
                run(graph, Configuration(on_heap=True))
            tensors[position] = tensor


def test_a_list_that_changes_after_it_is_sliced(draw):
    state = variable("float32", (3, 2))
    block, _, _ = write(state, fed("int32", 1, 1), draw.input("float32", (1, 2)))
    inputs = [draw.input("float32", (3, 2))]
    inputs += [draw.constant("float32", shape) for shape in ((2, 2), (2, 2), (2,))]
    block.nodes.insert(-1, Node("RNN", [*inputs, state], [state.like()]))
    check(Case(block.nodes, tolerance=1e-5, dynamic=True))
