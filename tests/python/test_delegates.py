"""What Midge does with delegates where LiteRT does otherwise. test_drop_in.py has the rest."""

import pytest

import midge
from rig import Node, Tensor, serialize

pytestmark = pytest.mark.filterwarnings("error")


def delegated(file, *delegates):
    net = midge.Interpreter(model_content=file, experimental_delegates=delegates)
    net.allocate_tensors()
    return net


@pytest.mark.parametrize("stage", ["claim", "Prepare", "init", "prepare", "invoke"])
def test_failure_warns_once_and_runs_on_the_cpu(delegable, predict, small_delegate, stage):
    def run_twice():
        net = delegated(delegable, midge.load_delegate(small_delegate, {"fail": stage}))
        return [predict(net, [[1, 1, -9]]) for _ in range(2)]

    with pytest.warns(RuntimeWarning, match="libsmall_delegate.so.* runs without it") as caught:
        assert run_twice() == [[[2, 3, 0]]] * 2
    assert len(caught) == 1
    assert "midge/_" not in caught[0].filename


def test_warning_may_be_an_error(delegable, predict, small_delegate):
    delegate = midge.load_delegate(small_delegate, {"fail": "claim"})
    net = midge.Interpreter(model_content=delegable, experimental_delegates=[delegate])
    with pytest.raises(RuntimeWarning, match="claimed no node"):
        net.allocate_tensors()
    net.allocate_tensors()
    assert predict(net, [[1, 1, -9]]) == [[2, 3, 0]]


def test_midge_hosts_itself(model, predict, build_dir):
    delegate = midge.load_delegate(build_dir / "libmidge_delegate.so", {"threads": 2})
    assert predict(delegated(model, delegate), [[1, 1, -9]]) == [[2, 3, 0]]


def test_library_that_is_no_plugin(build_dir):
    with pytest.raises(OSError, match="not a delegate plug-in"):
        midge.load_delegate(build_dir / "libtensorflowlite_c.so")


def test_option_with_a_nul(small_delegate):
    with pytest.raises(ValueError, match="null"):
        midge.load_delegate(small_delegate, {"fail": "a\0b"})


def test_wrong_delegates(model, small_delegate):
    with pytest.raises(ValueError, match="load_delegate"):
        delegated(model, small_delegate)
    with pytest.raises(ValueError, match="more than 4"):
        delegated(model, *[midge.load_delegate(small_delegate)] * 5)


def test_registerers_are_not_called():
    file = serialize([Node("Mine", [Tensor("float32", (1,))], [Tensor("float32", (1,))])])
    with pytest.warns(RuntimeWarning, match="custom_op_registerers"):
        net = midge.InterpreterWithCustomOps([pytest.fail], model_content=file)
    with pytest.raises(RuntimeError, match="Mine"):
        net.allocate_tensors()
