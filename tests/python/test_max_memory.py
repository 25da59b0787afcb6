import pickle

import numpy as np
import pytest

import midge

LIMIT = 1 << 20
REFUSAL = f"max_memory is {LIMIT}"


def test_a_model_and_its_pickle_refuse_only_what_is_too_large(model):
    first = midge.Model(model, max_memory=LIMIT)
    for limited in first, pickle.loads(pickle.dumps(first)):
        with pytest.raises(MemoryError, match=REFUSAL):
            limited(np.zeros((100_000, 3)))
        assert limited([[1, 1, -9]]).tolist() == [[2, 3, 0]]


def test_an_interpreter_refuses_only_what_is_too_large(model, predict):
    net = midge.Interpreter(model_content=model, max_memory=LIMIT)
    net.resize_tensor_input(0, [100_000, 3])
    with pytest.raises(MemoryError, match=REFUSAL):
        net.allocate_tensors()
    net.resize_tensor_input(0, [1, 3])
    net.allocate_tensors()
    assert predict(net, [[1, 1, -9]]) == [[2, 3, 0]]


def test_a_large_limit_does_not_wrap_around(model):
    assert midge.Model(model, max_memory=2**64 + 1)([[1, 1, -9]]).tolist() == [[2, 3, 0]]


@pytest.mark.parametrize("limit", [0, -1, 1e9, "1G"])
def test_a_wrong_limit(model, limit):
    with pytest.raises(ValueError, match=r"max_memory is .*, expected an int of at least 1"):
        midge.Model(model, max_memory=limit)
