"""What Midge does with delegates where LiteRT does otherwise. test_drop_in.py has the rest."""

import pytest

import midge
from rig import Node, Tensor, serialize, stateful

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


def failing(file, small_delegate, **options):
    delegates = [midge.load_delegate(small_delegate, {"fail": "invoke"})]
    net = midge.Interpreter(model_content=file, experimental_delegates=delegates, **options)
    net.allocate_tensors()
    return net


ZEROS = [[[0]] * 3]


def test_a_run_that_has_changed_state_is_not_repeated(predict, small_delegate):
    net = failing(serialize(stateful.counter()), small_delegate)
    with pytest.warns(RuntimeWarning), pytest.raises(RuntimeError, match="not repeated"):
        predict(net, ZEROS)
    assert [predict(net, ZEROS)[0][0] for _ in range(2)] == [[2], [3]]


def test_a_run_that_has_advanced_a_recurrent_layer_is_not_repeated(predict, small_delegate):
    (layer,) = stateful.running_sum().nodes
    (y,) = layer.outputs
    square = Node("MUL", [y, y], [y.like(y.shape)], fused_activation_function="NONE")
    net = failing(serialize([layer, square]), small_delegate)
    with pytest.warns(RuntimeWarning), pytest.raises(RuntimeError, match="not repeated"):
        predict(net, [[[1]] * 3])
    assert predict(net, [[[1]] * 3]) == [[[16], [25], [36]]]


def test_a_run_that_has_only_read_state_is_repeated(predict, small_delegate):
    net = failing(serialize(stateful.counter(counts_first=False)), small_delegate)
    with pytest.warns(RuntimeWarning):
        assert [predict(net, ZEROS)[0][0] for _ in range(3)] == [[1], [2], [3]]


def test_preserved_tensors_come_from_the_run_that_succeeds(delegable, predict, small_delegate):
    net = failing(delegable, small_delegate, experimental_preserve_all_tensors=True)
    with pytest.warns(RuntimeWarning):
        predict(net, [[1, 1, -9]])
    assert net.get_tensor(2).tolist() == [[2, 3, -6]]


def test_a_delegates_own_operator_follows_a_resize(predict, small_delegate):
    x, y, z = (Tensor("float32", (1,), shape_signature=(-1,)) for _ in range(3))
    file = serialize([Node("Product", [x, x], [y]), Node("NEG", [y], [z])])
    net = delegated(file, midge.load_delegate(small_delegate))
    net.resize_tensor_input(0, [5])
    net.allocate_tensors()
    assert predict(net, range(5)) == [0, -1, -4, -9, -16]


def test_a_library_stays_loaded_and_binds_lazily(python, build_dir):
    done = python(
        "-c",
        f"""
import ctypes, os, midge
path = {str(build_dir / "tests/compat/liblazy_delegate.so")!r}
delegate = midge.load_delegate(path)
del delegate
ctypes.CDLL(path, os.RTLD_NOLOAD | os.RTLD_LAZY)
""",
    )
    assert done.returncode == 0, done.stderr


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
