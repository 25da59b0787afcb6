"""What a newer converter may write: later versions of operators, and further options."""

import flatbuffers
import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from rig import Case, MidgeError, Node, assert_refused, check, constant
from rig.c_api import Status
from rig.elementwise import fed
from rig.library import Configuration, run_file
from rig.writer import pack, to_schema

X = fed([-1, 2], "float32")


def add(**options):
    return Node("ADD", [X, X], [X.like()], **options)


@pytest.mark.parametrize(
    ("node", "message"),
    [
        (add(operator_version=99), "node 0 (ADD): has version 99, and the newest known is 6"),
        (add(operator_version=7), "node 0 (ADD): has version 7"),
        (Node("RESHAPE", [X, constant([2])], [X.like()], operator_version=2), "(RESHAPE): has ver"),
        (Node("SignalRfft", [X], [X.like()], operator_version=2), "(SignalRfft): has version 2"),
    ],
)
def test_an_unknown_version_is_refused(node, message):
    assert assert_refused(node, message).status == Status.UNSUPPORTED


@pytest.mark.parametrize("version", [-1, 1, 6])
def test_a_known_version_runs(version):
    check(Case(add(operator_version=version), lambda values: 2 * values[X]))


class NewerOptions:
    """AddOptions with RELU, and then a field in a slot that the schema lacks."""

    def __init__(self, kind, value, is_first):
        self.kind, self.value, self.is_first = kind, value, is_first

    def Pack(self, builder: flatbuffers.Builder):  # noqa: N802
        builder.ForceDefaults(True)
        builder.StartObject(6)
        slots = [("Int8", 0, schema.ActivationFunctionType.RELU), (self.kind, 5, self.value)]
        for kind, slot, value in reversed(slots) if self.is_first else slots:
            getattr(builder, f"Prepend{kind}Slot")(slot, value, 0)
        builder.ForceDefaults(False)
        return builder.EndObject()


def run_with(options, tag=schema.BuiltinOptions.AddOptions, union="builtinOptions"):
    table = to_schema(add())
    vars(table.subgraphs[0].operators[0]).update({union: options, f"{union}Type": tag})
    return run_file(pack(table), [[X.feeds[0]]], Configuration())[0][0]


@pytest.mark.parametrize("is_first", [False, True])
@pytest.mark.parametrize(("kind", "value"), [("Bool", 1), ("Float32", 2.0), ("Int64", 2**56)])
def test_a_newer_option_is_refused_unless_it_is_zero(kind, value, is_first):
    np.testing.assert_array_equal(run_with(NewerOptions(kind, 0, is_first)), [0, 4])
    with pytest.raises(MidgeError, match=r"node 0 \(ADD\): sets field 5 of its options"):
        run_with(NewerOptions(kind, value, is_first))


@pytest.mark.parametrize("union", ["builtinOptions", "builtinOptions2"])
def test_a_newer_table_of_options_is_refused_unless_it_is_empty(union):
    np.testing.assert_array_equal(run_with(schema.AddOptionsT(), 250, union), [-2, 4])
    with pytest.raises(MidgeError, match=r"node 0 \(ADD\): sets field 0 of its options"):
        run_with(schema.AddOptionsT(fusedActivationFunction=1), 250, union)
