"""The corpus's recorded cases, judged by the corpus's own script."""

import os
import subprocess
import sys

import pytest

PATTERNS = [
    "models/*lstm*",
    "models/captcha_ocr_hybrid",
    "models/deeplabv3_257_f32",
    "models/mlperf_*_f32",
    "models/mlperf_*_hybrid",
    "models/mlperf_*_int8",
    "models/mobilenet_*",
    "models/mp_face_detection_short_f16",
    "models/mp_face_landmark_f16",
    "models/mp_selfie_segmentation_f16",
    "models/speech_commands_conv",
    "models/tflm_audio_preprocessor_int8",
    "models/tflm_dtln_int8",
    "models/tflm_hello_world_*",
    "models/tflm_micro_speech_int8",
    "models/tflm_person_detect_int8",
    "models/yamnet",
    "models/yolox_nano_int8",
    "operators/mirror_pad_*",
    "operators/pad_*",
    "operators/reduce_window_*",
    "operators/seanet_conv*",
    "operators/seanet_transpose_conv*",
    "operators/split_v_*",
    "refuse/*",
]
MODES = {
    "1-thread": ["--threads", "1"],
    "2-threads": ["--threads", "2"],
    "reference": ["--reference"],
}


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("pattern", PATTERNS)
def test_recorded_cases(corpus, build_dir, pattern, mode):
    models = sorted(corpus.glob(f"{pattern}.tflite"))
    assert models, f"nothing in the corpus matches {pattern}"

    result = subprocess.run(
        [sys.executable, corpus / "check.py", *MODES[mode], *models],
        env=os.environ | {"PYTHONPATH": str(build_dir / "python")},
        capture_output=True,
        text=True,
        check=False,
    )
    # A sanitizer's report from one of the script's children may show only on stderr.
    expected = (0, f"{len(models)} passed, 0 failed, 0 skipped\n", "")
    assert (result.returncode, result.stdout, result.stderr) == expected, (
        result.stdout + result.stderr
    )
