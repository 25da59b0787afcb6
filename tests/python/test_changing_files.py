"""A model's file is overwritten, renamed or deleted while it is in use."""

import os
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest

import midge
from rig import Node, Tensor, constant, serialize

SMALL, LARGE = 1000, 300_000  # Rows of 4 bytes, on either side of 1 MiB.


def table_of(rows, value):
    """GATHER reads its table from the file in every run."""
    table = constant(np.full(rows, value), "float32")
    return serialize(Node("GATHER", [table, Tensor("int32", (1,))], [Tensor("float32", (1,))]))


def overwrite(path, rows):
    path.write_bytes(table_of(rows, 2))


def overwrite_in_place(path, rows):
    with path.open("r+b") as file:
        file.write(table_of(rows, 2))


def overwrite_keeping_the_time(path, rows):
    before = path.stat()
    while path.stat().st_ctime_ns == before.st_ctime_ns:  # The clock of files may be coarse.
        overwrite(path, rows)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


CHANGES = {
    "same size": overwrite,
    "in place": overwrite_in_place,
    "same time": overwrite_keeping_the_time,
    "smaller": lambda path, _: overwrite(path, 10),
    "larger": lambda path, rows: overwrite(path, 2 * rows),
    "emptied": lambda path, _: os.truncate(path, 0),
}


@pytest.fixture
def save(tmp_path):
    def write(rows):
        path = tmp_path / "model.tflite"
        path.write_bytes(table_of(rows, 1))
        os.utime(path, (1e9, 1e9))
        return path

    return write


@pytest.mark.parametrize("change", CHANGES)
def test_a_small_file_is_not_needed_again(save, change):
    path = save(SMALL)
    model = midge.Model(path)
    CHANGES[change](path, SMALL)
    assert model([SMALL - 1]) == 1
    assert pickle.loads(pickle.dumps(model))([0]) == 1


@pytest.mark.parametrize("change", CHANGES)
def test_a_large_file_that_has_changed_is_an_error(save, change):
    path = save(LARGE)
    model, ready, unplanned = midge.Model(path), midge.Interpreter(path), midge.Interpreter(path)
    ready.allocate_tensors()
    assert model([LARGE // 2]) == 1
    details = str(ready.get_tensor_details())
    CHANGES[change](path, LARGE)

    assert str(ready.get_tensor_details()) == details
    ready.set_tensor(0, np.int32([LARGE // 2]))
    calls = [
        lambda: model([LARGE // 2]),
        lambda: model.profile([LARGE // 2]),
        lambda: pickle.dumps(model),
        ready.invoke,
        lambda: ready.get_tensor(1),
        lambda: unplanned.get_tensor(1),
        unplanned.allocate_tensors,
        lambda: (ready.resize_tensor_input(0, [2]), ready.allocate_tensors()),
    ]
    for call in calls:
        with pytest.raises(RuntimeError, match=r"model\.tflite has changed while it was in use"):
            call()


def replace_by_renaming(path):
    overwrite(path.with_name("new"), LARGE)
    path.with_name("new").replace(path)


@pytest.mark.parametrize(
    "act",
    [
        replace_by_renaming,
        lambda path: path.unlink(),
        lambda path: path.rename(path.with_name("old")),
        lambda path: path.chmod(0o400),
        lambda path: path.with_name("link").hardlink_to(path),
        lambda path: shutil.copy(path, path.with_name("copy")),
    ],
)
def test_what_leaves_the_bytes_alone_does_no_harm(save, act):
    path = save(LARGE)
    model = midge.Model(path)
    act(path)
    assert [model([row]) for row in (0, LARGE // 2, LARGE - 1)] == [1, 1, 1]
    assert pickle.loads(pickle.dumps(model))([0]) == 1


@pytest.mark.parametrize("rows", [SMALL, LARGE])
def test_no_file_stays_open(save, rows):
    path = save(rows)
    before = len(list(Path("/dev/fd").iterdir()))
    midge.Model(path)
    os.truncate(path, path.stat().st_size - 100)
    with pytest.raises(ValueError, match=r"model\.tflite: "):
        midge.Model(path)
    assert len(list(Path("/dev/fd").iterdir())) == before
