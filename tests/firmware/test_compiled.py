"""Every operator, and every corpus model with fixed shapes, compiled and run on the desktop."""

import runpy
import shutil

import pytest

from corpus.test_cases import WRONGLY_RECORDED
from operators.test_registry import descriptions_by_operator
from rig import Case, Draw, MidgeError, firmware, serialize
from rig.compare import assert_same
from rig.library import Configuration, buffer_size, run_file
from rig.model import as_model

FIRMWARE = Configuration(backends="mcu", overwrite_inputs=True)
SHARES = 16  # For workers to take in parallel.


def has_fixed_shapes(file):
    try:
        buffer_size(file, FIRMWARE)
    except MidgeError as error:
        if "needs an interpreter on the heap" in str(error):
            return False
        raise
    return True


class Replay:
    """As much of an Interpreter as the corpus's checker uses. An invoke repeats all before it."""

    def __init__(self, image):
        self.image, self.feeds, self.inputs = image, [], {}

    def allocate_tensors(self):
        pass

    def get_input_details(self):
        return [{"index": i} for i in range(len(self.image.info["inputs"]))]

    def get_output_details(self):
        return [{"index": i} for i in range(len(self.image.info["outputs"]))]

    def set_tensor(self, index, value):
        self.inputs[index] = value

    def invoke(self):
        self.feeds.append(list(self.inputs.values()))
        self.runs = [done.outputs for done in self.image.run(self.feeds)]

    def get_tensor(self, index):
        return self.runs[-1][index]


def check_case(corpus, model, folder, *options):
    image = firmware.build(firmware.DESKTOP, model, folder, *options, level="-O2")
    replay = Replay(image)
    fault = runpy.run_path(corpus / "check.py")["check_results"](lambda _: replay, model)
    if model.stem in WRONGLY_RECORDED:
        assert_same(replay.runs, run_file(model.read_bytes(), replay.feeds, FIRMWARE))
    else:
        assert fault is None, model.stem
    return image


@pytest.mark.parametrize("share", range(SHARES))
def test_corpus(corpus, tmp_path, share):
    models = [case.with_suffix(".tflite") for case in sorted(corpus.glob("*/*.npz"))]
    models = [m for m in models if m.exists()][share::SHARES]
    fixed = [model for model in models if has_fixed_shapes(model.read_bytes())]
    assert fixed
    for model in fixed:
        check_case(corpus, model, tmp_path / model.stem)
        shutil.rmtree(tmp_path / model.stem)


def test_mobilenet_v2_in_400_kib(corpus, tmp_path):
    image = check_case(
        corpus, corpus / "models/mobilenet_v2_224_int8.tflite", tmp_path, "--max-ram", "400K"
    )
    assert image.symbols()["arena"] <= 400 * 1024


@pytest.mark.parametrize("operator", descriptions_by_operator())
def test_operators(tmp_path, operator):
    """One case of each variant."""
    for seed, description in enumerate(descriptions_by_operator()[operator]):
        case = description.draw_case(Draw.seeded(seed), description.operator, description.variant)
        model = as_model(case.model if isinstance(case, Case) else case)
        file, folder = serialize(model), tmp_path / str(seed)
        if not has_fixed_shapes(file) or any(t.dtype == "string" for t in model.main.outputs):
            continue
        folder.mkdir()
        (folder / "model.tflite").write_bytes(file)
        image = firmware.build(firmware.DESKTOP, folder / "model.tflite", folder, level="-O2")
        found = [done.outputs for done in image.run(model.feeds)]
        assert_same(found, run_file(file, model.feeds, FIRMWARE), tolerance=0)
