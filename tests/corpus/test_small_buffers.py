"""MLPerf Tiny's models in no more memory than TFLite Micro needs for them."""

import numpy as np
import pytest

from rig.library import Configuration, buffer_size, run_file

# The RAM that TFLite Micro with CMSIS-NN needs on a Cortex-M4.
BUDGETS = {"mlperf_ad_int8": 3012, "mlperf_kws_int8": 22824}
FIRMWARE = Configuration(backends="reference", overwrite_inputs=True)


@pytest.mark.parametrize("name", BUDGETS)
def test_runs_within_budget(corpus, name):
    path = corpus / "models" / f"{name}.tflite"
    assert buffer_size(path.read_bytes(), FIRMWARE) <= BUDGETS[name]

    # The rig gives it a buffer of just that size, full of garbage.
    with np.load(path.with_suffix(".npz")) as case:
        results = run_file(path.read_bytes(), [[case["input_0_0"]]] * 2, FIRMWARE)
        for (output,) in results:
            np.testing.assert_array_equal(output.ravel(), case["output_0_0"], strict=True)
