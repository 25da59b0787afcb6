"""Every operator on bound buffers, which lack the padding that hides an overrun in the arena."""

from dataclasses import replace
from random import Random

import numpy as np

from rig import Draw, serialize
from rig.backends import INSTRUCTION_SETS
from rig.c_api import midge
from rig.case import kept_on_failure
from rig.compare import assert_same
from rig.description import all_descriptions, scaled
from rig.dtypes import encode
from rig.library import ON_HEAP, call, interpreter, run_file
from rig.model import as_model
from rig.pages import FILLER, before_guard_page

NONE = -1
ALIGNMENT = 8  # MIDGE_BINDING_ALIGNMENT.


def pair_ports(draw, graph):
    """Binds every input and output. Some of them share a buffer, whatever their types."""
    inputs = draw.permutation(range(len(graph.inputs)))
    outputs = range(len(graph.outputs))
    buffers = [(inputs.pop() if inputs and draw.flag() else NONE, output) for output in outputs]
    return buffers + [(position, NONE) for position in inputs]


def check_bound(draw, model):
    file, graph, feeds = serialize(model), model.main, model.feeds[0]
    configuration = replace(ON_HEAP, instruction_set=draw.choice(*INSTRUCTION_SETS), random_seed=1)
    (expected,) = run_file(file, [feeds], configuration)
    buffers = pair_ports(draw, graph)
    configuration = replace(configuration, bound_buffers=buffers, overwrite_inputs=draw.flag())
    with kept_on_failure(file), interpreter(file, configuration) as net:
        blocks = []
        for number, (source, result) in enumerate(buffers):
            data = b"" if source == NONE else encode(graph.inputs[source].dtype, feeds[source])
            if result != NONE:
                data = data.ljust(len(encode(graph.outputs[result].dtype, expected[result])))
            blocks.append(before_guard_page(data or b" ", ALIGNMENT, writable=result != NONE))
            net.bind(number, blocks[-1][0])
        call(midge().midge_invoke, net.handle)
        assert_same([list(map(net.output, range(len(expected))))], [expected], tolerance=0)
        for buffer, pages in blocks:
            assert np.count_nonzero(pages != FILLER) == np.count_nonzero(buffer != FILLER)


def test_operators_stay_inside_their_buffers():
    for number, description in enumerate(all_descriptions()):
        for seed in range(number, number + scaled(1)):
            model = as_model(description.example(Random(seed)).case.model)
            types = {tensor.dtype for tensor in model.main.inputs + model.main.outputs}
            if not types & {"string", "resource", "variant"}:
                check_bound(Draw.seeded(seed), model)
