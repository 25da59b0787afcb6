"""Weights that lie outside the FlatBuffer: in other files, or past 4 GiB in the model's own."""

import ctypes
import mmap
import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

import midge
from rig import Graph, MidgeError, Model, Node, Tensor, c_api, constant
from rig.library import call
from rig.writer import pack, to_schema

SIDE = 32
WEIGHTS = np.arange(SIDE * SIDE, dtype=np.float32).reshape(SIDE, SIDE) % 7
OFFSETS = np.arange(SIDE, dtype=np.float32)
X = np.ones((1, SIDE), np.float32)
EXPECTED = (X @ WEIGHTS.T + OFFSETS).tolist()
W, B = 1, 3  # The tensors of the weights, which are packed, and the offsets, which are not.


def table_of_model():
    x, product, y = (Tensor("float32", X.shape) for _ in range(3))
    inner = Graph([Node("NEG", [x.like(X.shape)], [y.like(X.shape)])])
    negative, result = y.like(X.shape), y.like(X.shape)
    nodes = [
        Node("FULLY_CONNECTED", [x, constant(WEIGHTS, "float32")], [product]),
        Node("ADD", [product, constant(OFFSETS, "float32")], [y]),
        # The composite makes the model a rewritten one.
        Node("STABLEHLO_COMPOSITE", [y], [negative], decomposition_subgraph_index=inner),
        Node("NEG", [negative], [result]),
    ]
    return to_schema(Model(Graph(nodes, signature="main")))


def external_table(name="weights.bin", start=0):
    table = table_of_model()
    table.externalBufferGroups = [schema.ExternalBufferGroupT(n) for n in ("", name)]
    table.externalBuffers = [
        schema.ExternalBufferT(0x80000009, 1, start, WEIGHTS.nbytes),
        schema.ExternalBufferT(5, 1, start + WEIGHTS.nbytes, OFFSETS.nbytes),
    ]
    for index, buffer in zip((W, B), table.externalBuffers, strict=True):
        tensor = table.subgraphs[0].tensors[index]
        table.buffers[tensor.buffer].data = None
        tensor.buffer, tensor.externalBuffer = 0, buffer.id
    return table


def write_weights(path, start=0):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(bytes(start) + WEIGHTS.tobytes() + OFFSETS.tobytes())


@pytest.fixture
def path(tmp_path):
    """That of a model in a folder of its own."""
    (tmp_path / "model").mkdir()
    return tmp_path / "model/model.tflite"


@pytest.mark.parametrize("start", [0, 3, 2 << 20], ids=["copied", "unaligned", "mapped"])
@pytest.mark.parametrize("name", ["weights.bin", "./parts/weights.bin", "..bin"])
def test_weights_in_the_models_folder(path, name, start):
    path.write_bytes(pack(external_table(name, start)))
    write_weights(path.parent / name, start)
    assert midge.Model(path)(X).tolist() == EXPECTED
    net = midge.Interpreter(str(path))
    assert net.get_tensor(W).tolist() == WEIGHTS.tolist()
    assert [y.tolist() for y in net.get_signature_runner()(t0=X).values()] == [EXPECTED]


def test_a_relative_path_and_a_pickle(path, monkeypatch):
    path.write_bytes(pack(external_table()))
    write_weights(path.parent / "weights.bin")
    monkeypatch.chdir(path.parent)
    net = midge.Model(path.name)
    monkeypatch.chdir("..")
    assert pickle.loads(pickle.dumps(net))(X).tolist() == EXPECTED


def test_links_that_stay_in_the_folder(path, tmp_path):
    path.write_bytes(pack(external_table()))
    write_weights(path.parent / "real.bin")
    (path.parent / "weights.bin").symlink_to("real.bin")
    (tmp_path / "alias").symlink_to(path.parent)
    assert midge.Model(tmp_path / "alias" / path.name)(X).tolist() == EXPECTED


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("../model2/weights.bin", r'has "\.\." in its path'),
        ("{outside}/weights.bin", "has an absolute path"),
        ("linked.bin", "leads out of its folder"),
        ("linked/weights.bin", "leads out of its folder"),
    ],
)
def test_weights_outside_the_folder_need_permission(path, tmp_path, name, reason):
    outside = tmp_path / "model2"  # It starts with the name of the model's folder.
    write_weights(outside / "weights.bin")
    (path.parent / "linked.bin").symlink_to(outside / "weights.bin")
    (path.parent / "linked").symlink_to(outside)
    path.write_bytes(pack(external_table(name.format(outside=outside))))
    with pytest.raises(RuntimeError, match=reason):
        midge.Model(path)
    with pytest.raises(ValueError, match=reason):
        midge.Model(path, weights_folder=path.parent)
    assert midge.Model(path, allow_outside_weights=True)(X).tolist() == EXPECTED


def test_a_model_from_bytes_needs_a_folder(tmp_path):
    write_weights(tmp_path / "weights.bin")
    content = pack(external_table())
    with pytest.raises(RuntimeError, match="no folder to find them in"):
        midge.Model(content)
    assert midge.Model(content, weights_folder=tmp_path)(X).tolist() == EXPECTED


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("id", 6, "tensor 3: there is no external buffer 5"),
        ("id", 0x80000009, "two external buffers have the id"),
        ("group", 2, "is in group 2, but there are 2"),
        ("group", 0, "a weights file has no name"),
        ("offset", 2**64 - 1, "but there are only 4224 in .*weights.bin"),
        ("length", 129, "129 bytes at offset 4096, but there are only 4224"),
        ("length", 127, r"tensor 3 has 127 bytes of data, but float32\[32\] takes 128"),
    ],
)
def test_a_wrong_external_buffer(path, field, value, message):
    table = external_table()
    setattr(table.externalBuffers[1], field, value)
    path.write_bytes(pack(table))
    write_weights(path.parent / "weights.bin")
    with pytest.raises(RuntimeError, match=message):
        midge.Model(path)


def test_a_missing_file_stops_only_what_needs_it(path):
    table = external_table()
    path.write_bytes(pack(table))
    with pytest.raises(RuntimeError, match=r"cannot read .*weights\.bin"):
        midge.Model(path)
    table.subgraphs[0].operators = []
    table.subgraphs[0].outputs = [0]
    path.write_bytes(pack(table))
    assert midge.Model(path)(X).tolist() == X.tolist()


def test_too_many_files(path):
    table = external_table()
    write_weights(path.parent / "weights.bin")
    for number in range(10, 266):
        table.externalBuffers += [schema.ExternalBufferT(number, len(table.externalBufferGroups))]
        table.externalBufferGroups += [schema.ExternalBufferGroupT("weights.bin")]
        table.subgraphs[0].tensors += [schema.TensorT(shape=[0], externalBuffer=number)]
    path.write_bytes(pack(table))
    with pytest.raises(RuntimeError, match="limit of 256 weights files"):
        midge.Model(path)


def test_a_weights_file_that_changes(path):
    path.write_bytes(pack(external_table(start=2 << 20)))
    write_weights(path.parent / "weights.bin", 2 << 20)
    model, net = midge.Model(path), midge.Interpreter(path)
    net.allocate_tensors()
    os.truncate(path.parent / "weights.bin", 0)
    for use in lambda: model(X), net.invoke, lambda: net.get_tensor(B):
        with pytest.raises(RuntimeError, match=r"weights\.bin has changed"):
            use()


def test_weights_cannot_move_under_an_interpreter(path):
    path.write_bytes(pack(external_table()))
    write_weights(path.parent / "weights.bin")
    net = midge.Interpreter(path)
    net.allocate_tensors()
    with pytest.raises(ValueError, match="before its first interpreter"):
        net._model.find_weights(path.parent, False)


def test_the_command(path, tmp_path, build_dir):
    def midge_command(*arguments):
        command = [build_dir / "midge", *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    path.write_bytes(pack(external_table()))
    write_weights(tmp_path / "other/weights.bin")
    (path.parent / "weights.bin").symlink_to(tmp_path / "other/weights.bin")
    np.save(tmp_path / "x.npy", X)
    assert "leads out of its folder" in midge_command("run", path, tmp_path / "x.npy").stderr
    for number, flag in enumerate(
        ["--allow-outside-weights", f"--weights-folder={tmp_path}/other"]
    ):
        folder = tmp_path / f"out{number}"
        midge_command("run", path, tmp_path / "x.npy", flag, "--output", folder)
        assert [np.load(saved).tolist() for saved in folder.glob("*.npy")] == [EXPECTED]
        assert midge_command("info", path, flag).returncode == 0
    assert "in another file" in midge_command("compile", path, "-o", tmp_path / "c").stderr


# Past 4 GiB ---------------------------------------------------------------------------------------


@pytest.fixture
def large(path):
    """A sparse file, whose weights come after 6 GiB of buffers that nothing reads."""
    if sys.maxsize < 2**32:
        pytest.skip("needs a 64-bit machine")
    table, start, gap = table_of_model(), 1 << 16, 3 << 30
    table.buffers += [schema.BufferT(None, start + i * gap, gap) for i in range(2)]
    offset = start + 2 * gap
    for index, values in (W, WEIGHTS), (B, OFFSETS):
        table.buffers[table.subgraphs[0].tensors[index].buffer] = schema.BufferT(
            None, offset, values.nbytes
        )
        offset += values.nbytes
    with path.open("wb") as file:
        file.write(pack(table))
        file.seek(start + 2 * gap)
        file.write(WEIGHTS.tobytes() + OFFSETS.tobytes())
    yield path
    path.unlink()


@pytest.mark.parametrize("resolver", ["AUTO", "BUILTIN_REF"])
def test_a_file_of_over_4_gib(large, predict, resolver):
    net = midge.Interpreter(large, experimental_op_resolver_type=midge.OpResolverType[resolver])
    net.allocate_tensors()
    assert predict(net, X) == EXPECTED
    assert net.get_tensor(B).tolist() == OFFSETS.tolist()


def test_a_callers_buffer_refuses_a_file_of_over_4_gib(large):
    library, model, handle = c_api.midge(), ctypes.c_void_p(), ctypes.c_void_p()
    buffer, size = ctypes.create_string_buffer(1 << 16), ctypes.c_size_t()
    with large.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as mapped:
        address = np.frombuffer(mapped, np.uint8).ctypes.data
        with pytest.raises(MidgeError, match="over 4 GiB needs an interpreter on the heap"):
            call(
                library.midge_interpreter_create_in,
                *(buffer, len(buffer), address, len(mapped), None, handle),
            )
        call(library.midge_model_from_bytes, address, len(mapped), model)
        with pytest.raises(MidgeError, match="over 4 GiB needs an interpreter on the heap"):
            call(library.midge_model_buffer_size, model, None, size)
        library.midge_model_free(model)
