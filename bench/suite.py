"""The benchmark's models."""

import os
import sys
from pathlib import Path

import generated

SUITE = {
    "Quantised": [
        "mobilenet_v2_224_int8",
        "mobilenet_v2_224_uint8",
        "ssd_mobilenet_v1_coco_uint8",
        "movenet_lightning_int8",
        "yolox_nano_int8",
        "mlperf_ic_resnet_int8",
        "mlperf_kws_int8",
        "mlperf_vww_int8",
        "resnet_50_int8",
        "mobilenet_v3_small_int8",
    ],
    "Float": [
        "mobilenet_v1_025_224_f32",
        "deeplabv3_257_f32",
        "mp_face_landmark_f16",
        "mp_palm_detection_lite_f16",
        "mp_selfie_segmentation_f16",
        "mlperf_ic_resnet_f32",
        "basic_pitch",
        "litert_conformer",
        "resnet_50_f32",
        "mobilenet_v2_f32",
        "bert_f32",
    ],
    "Hybrid": ["yolox_nano_hybrid", "style_transfer_hybrid", "dtln_2_hybrid", "bert_hybrid"],
}
REPOSITORY = Path(__file__).resolve().parents[1]
CORPUS_MODELS = (
    Path(os.environ.get("MIDGE_SHARED") or REPOSITORY.parent / "shared") / "corpus/models"
)
GENERATED_MODELS = REPOSITORY / "build/bench/models"


def find_model(name: str) -> Path:
    if name in generated.MODELS:
        path = GENERATED_MODELS / f"{name}.tflite"
        if not path.exists() or path.stat().st_mtime < Path(generated.__file__).stat().st_mtime:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.with_suffix(".part").write_bytes(generated.generate(name))
            path.with_suffix(".part").replace(path)
        return path
    for path in Path(name), CORPUS_MODELS / f"{name}.tflite":
        if path.is_file():
            return path
    sys.exit(f"{name} is neither a file nor a model in {CORPUS_MODELS}, which MIDGE_SHARED sets")
