"""Writes the seeds of each fuzz target into a folder of its name: seeds.py FOLDER"""

import io
import sys
from array import array
from itertools import islice, product
from pathlib import Path
from random import Random

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from flatbuffers import flexbuffers

import conftest  # noqa: F401  It finds the built package, which some descriptions import.
from rig import serialize
from rig.containers import METADATA, Section, hugging_face_section, litertlm, protobuf, task
from rig.description import all_descriptions
from rig.metadata import about, pack_metadata
from rig.model import Model, as_model
from rig.rewrite import all_patterns
from rig.toy_language_model import Toy

MODELS_PER_DESCRIPTION = 3
MOST_DRAWS = 20
MOST_BYTES = 6000  # Of a file and its inputs. Large ones would take most of the time.
MOST_PATTERN_BYTES = 14000  # Of a file alone. libFuzzer would cut one above -max_len in `run`.


def with_offline_plan(model):
    """A plan that gives every other tensor a place of its own."""
    count = tensor_count(model)
    offsets = [-1 if i % 2 else i * 4096 for i in range(count)]
    plan = np.array([1, len(model.graphs), count, *offsets], np.int32).tobytes()
    return Model(*model.graphs, metadata={"OfflineMemoryAllocation": plan})


def tensor_count(model):
    file = schema.ModelT.InitFromPackedBuf(serialize(model))
    return sum(len(subgraph.tensors or ()) for subgraph in file.subgraphs)


def size_of(model, file):
    return len(file) + sum(x.feeds[0].nbytes for x in model.main.inputs)


def small_models(description, first_seed):
    for seed in range(first_seed, first_seed + MOST_DRAWS):
        model = as_model(description.example(Random(seed)).case.model)
        file = serialize(with_offline_plan(model) if seed % 16 == 0 else model)
        if size_of(model, file) <= MOST_BYTES:
            yield file


def small_patterns():
    """The smallest example of each variant of a pass's test."""
    for examples in all_patterns():
        files = [(model, serialize(model)) for model in map(as_model, examples)]
        model, file = min(files, key=lambda pair: size_of(*pair))
        if len(file) <= MOST_PATTERN_BYTES:
            yield file
        else:
            print(f"Left out a pattern of {len(model.main.nodes)} nodes in {len(file)} bytes.")


def models():
    for number, description in enumerate(all_descriptions()):
        yield from islice(small_models(description, number), MODELS_PER_DESCRIPTION)
    yield from small_patterns()


def options():
    values = [
        True,
        -1,
        70000,
        1 << 40,
        0.5,
        0.1,
        "text",
        b"blob",
        [1, 2.5, "x"],
        array("i", range(5)),
    ]
    for value in values:
        yield flexbuffers.Dumps(value)
        yield flexbuffers.Dumps({"alpha": value, "max_detections": 3, "z": {"window_size": value}})


def metadata():
    image = about("image", scaling=([127.5] * 3, [127.5] * 3))
    boxes = about("location", box=([1, 0, 3, 2], 1, 0))
    scores = about("score", labels="labels.txt", threshold=0.5)
    yield pack_metadata([image], [boxes, scores])
    yield pack_metadata([about("sound", description="a", audio=(16000, 1))], [scores], *"bcdef")


def arrays():
    dtypes = ["?", "i1", "u1", "<i2", ">u2", "<i4", ">i8", "<f2", "<f4", ">f8", ">c8", "<c16", "S3"]
    for dtype, shape, order, version in product(dtypes, [(), (0,), (2, 1, 3)], "CF", (1, 2, 3)):
        stream = io.BytesIO()
        np.lib.format.write_array(stream, np.ones(shape, dtype, order), (version, 0))
        yield stream.getvalue()


def containers():
    tiny = {"vocabulary": 4, "context": 12, "head_size": 1, "layers": 1, "prefill_lengths": (4,)}
    token = {1: {1: (1, 2)}, 2: "<s>"}
    fields = {1: token, 2: [token], 3: {1: {1: "a"}}, 4: {1: 2, 2: 3, 3: 0.5}, 7: "b", 9: {1: 3}}
    about = [Section(METADATA, protobuf(fields)), hugging_face_section(b"{}")]
    for form in ({}, {"has_embedders": True, "has_range_input": True}, {"has_ring": True}):
        yield litertlm(about + Toy(**tiny, **form).sections(), alignment=8)
    model = serialize(Toy(**tiny, mask_type=None).model())
    yield model
    parameters = protobuf({4: 1, 5: ["</s>"], 17: {1: {2: "a"}}})
    yield task({"METADATA": parameters, "TOKENIZER_MODEL": b"c", "TF_LITE_PREFILL_DECODE": model})


def main():
    files = list(models())
    seeds = {"graph": files, "tflite": files, "flexbuffer": options(), "container": containers()}
    for target, contents in (seeds | {"metadata": metadata(), "npy": arrays()}).items():
        folder = Path(sys.argv[1], target)
        folder.mkdir(parents=True, exist_ok=True)
        for number, content in enumerate(contents):
            (folder / str(number)).write_bytes(content)


if __name__ == "__main__":
    main()
