"""The benchmark's models, in groups, and the goal of each group."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

REPOSITORY = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("MIDGE_BUILD") or REPOSITORY / "build").resolve()
CORPUS_MODELS = (
    Path(os.environ.get("MIDGE_SHARED") or REPOSITORY.parent / "shared") / "corpus/models"
)
EXPORTED_MODELS = REPOSITORY / "build/bench/exports"
TRANSFORMERS = "minilm", "whisper", "dinov2", "distilbert"


class Goal(NamedTuple):
    """The least that each ratio to the group's first peer should be. 0 asks for nothing."""

    mean: float = 0
    median: float = 0
    worst: float = 1
    accepts_peak: bool = True  # A model that runs near the core's peak counts as reaching `mean`.


class Group(NamedTuple):
    title: str
    models: Sequence[str]
    goal: Goal = Goal()
    peers: Sequence[str] = ("LiteRT", "OpenVINO")


EVERY_PEER = "LiteRT", "OpenVINO", "ONNX Runtime"
SUITE = {
    "quantised-cnns": Group(
        "Quantised CNNs",
        [
            "mobilenet_v2_224_int8",
            "mobilenet_v2_224_uint8",
            "ssd_mobilenet_v1_coco_uint8",
            "movenet_lightning_int8",
            "yolox_nano_int8",
            "mlperf_ic_resnet_int8",
            "mlperf_kws_int8",
            "mlperf_vww_int8",
            "resnet_18_int8",
            "resnet_50_int8",
            "mobilenet_v3_small_int8",
        ],
        Goal(mean=2.0, median=1.8, worst=1.5),
        EVERY_PEER,
    ),
    "float-cnns": Group(
        "Float CNNs",
        [
            "mobilenet_v1_025_224_f32",
            "deeplabv3_257_f32",
            "mp_face_landmark_f16",
            "mp_palm_detection_lite_f16",
            "mp_selfie_segmentation_f16",
            "mlperf_ic_resnet_f32",
            "basic_pitch",
            "litert_conformer",
            "resnet_18_f32",
            "resnet_50_f32",
            "mobilenet_v2_f32",
        ],
        Goal(mean=1.45, median=1.25, worst=1.05),
        EVERY_PEER,
    ),
    "hybrid-transformers": Group(
        "Transformers with int8 weights",
        [f"{name}_hybrid" for name in TRANSFORMERS],
        Goal(mean=1.7, worst=1.5),
        EVERY_PEER,
    ),
    "int8-transformers": Group(
        "Transformers in static int8",
        [f"{name}_int8" for name in TRANSFORMERS],
        Goal(mean=2.0, worst=1.7),
        EVERY_PEER,
    ),
    "float-transformers": Group(
        "Float transformers",
        [f"{name}_f32" for name in TRANSFORMERS],
        Goal(mean=1.05, worst=1.0, accepts_peak=False),
        EVERY_PEER,
    ),
    "recent": Group(
        "Recent published models",
        ["yolov8n_hybrid", "yolo11n_seg_hybrid", "yolo26n_hybrid", "silentface_f32", "birdnet_f32"],
        Goal(mean=1.6, worst=1.2),
    ),
    # LiteRT takes seconds for one run of these, so Midge's own time in float is the useful measure.
    "16x8": Group(
        "Networks in 16x8",
        [f"{name}_16x8" for name in (*TRANSFORMERS, "resnet_18")],
        Goal(worst=1 / 1.3, accepts_peak=False),
        ["Midge in float"],
    ),
    "other-hybrids": Group(
        "Other networks with int8 weights",
        ["yolox_nano_hybrid", "style_transfer_hybrid", "dtln_2_hybrid", "resnet_18_hybrid"],
        peers=EVERY_PEER,
    ),
}


def rest_of_corpus() -> list[str]:
    in_suite = {name for group in SUITE.values() for name in group.models}
    return sorted({path.stem for path in CORPUS_MODELS.glob("*.tflite")} - in_suite)


def find_model(name: str) -> Path:
    for path in Path(name), CORPUS_MODELS / f"{name}.tflite", EXPORTED_MODELS / f"{name}.tflite":
        if path.is_file():
            return path
    sys.exit(
        f"{name} is not a file, nor a model in {CORPUS_MODELS}, which MIDGE_SHARED sets, "
        f"nor one in {EXPORTED_MODELS}, which `make bench-models` fills"
    )
