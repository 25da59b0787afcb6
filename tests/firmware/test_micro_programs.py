"""Kernels, tests and sketches written for TFLite Micro, built from the layouts of `make dist`."""

import re
import subprocess

import numpy as np

from rig import firmware
from rig.c_api import REPOSITORY
from rig.firmware import HARNESS, M4, output_of
from rig.library import run_file


def outcome(program):
    done = subprocess.run([program], capture_output=True, text=True, timeout=120, check=False)
    return done.returncode, done.stdout + done.stderr


def test_kernels_and_what_surrounds_them(tmp_path):
    source = HARNESS / "kernels/micro_kernels.cc"
    count = source.read_text().count("\nTEST(")
    status, log = outcome(firmware.build_for_desktop(source, tmp_path))
    assert status == 0, log
    assert f"{count}/{count} tests passed" in log


def test_an_upstream_kernel_test_passes_unchanged_and_can_fail(corpus, tmp_path):
    source = corpus.parent / "micro/split_v_test.cc"
    count = source.read_text().count("\nTF_LITE_MICRO_TEST(")
    status, log = outcome(firmware.build_for_desktop(source, tmp_path, "-w"))
    assert status == 0, log
    assert f"{count}/{count} tests passed\n~~~ALL TESTS PASSED~~~" in log

    changed = tmp_path / "changed.cc"
    changed.write_text(source.read_text().replace("values[] = {4, 5, 6}", "values[] = {4, 5, 7}"))
    status, log = outcome(firmware.build_for_desktop(changed, tmp_path, "-w"))
    assert status == 1
    assert "with the values 7 and 6" in log
    assert f"{count - 1}/{count} tests passed\n~~~SOME TESTS FAILED~~~" in log


def test_the_newer_macros_can_fail(tmp_path):
    (tmp_path / "failing.cc").write_text("""
        #include "tensorflow/lite/micro/testing/micro_test_v2.h"
        TEST(A, GoesOn) { EXPECT_NEAR(1.0, 1.5, 0.25); EXPECT_EQ(3, 4); }
        TEST(A, Stops) { ASSERT_LT(6, 5); abort(); }
        TEST(A, Passes) { EXPECT_STREQ("a", "a"); }
        TF_LITE_MICRO_TESTS_MAIN
    """)
    status, log = outcome(firmware.build_for_desktop(tmp_path / "failing.cc", tmp_path))
    assert status == 1
    assert re.findall("with the values (.*)", log) == ["1 and 1.5", "3 and 4", "6 and 5"]
    assert "1/3 tests passed" in log


def test_a_sketch_on_a_cortex_m4(tmp_path):
    model = (REPOSITORY / "examples/digits/digits.tflite").read_bytes()
    image = np.random.default_rng(0).integers(-128, 128, (1, 16, 16, 1), np.int8)
    arrays = firmware.c_array("g_model", model), firmware.c_array("g_image", image.tobytes())
    (tmp_path / "model.h").write_text("".join(arrays))
    firmware.build_sketch(M4, HARNESS / "arduino/digits.ino", tmp_path).start()
    refusal, *lines = (tmp_path / "serial.txt").read_text().splitlines()
    assert re.fullmatch(r"the arena has 1024 bytes, and needs (at least )?\d+", refusal)
    ((scores,),) = run_file(model, [[image]])
    assert lines == ["scores: " + " ".join(map(str, scores.ravel()))] * 2


def headers():
    paths = sorted(firmware.single_file().rglob("*.h"))
    return [path.relative_to(firmware.single_file()) for path in paths]


def test_each_header_stands_alone_beside_a_users_macros(tmp_path):
    """The toolchain has no C++ library."""
    macros = "".join(f"#define {name} 1 +\n" for name in ("LOG", "PAD", "DIV", "ADD", "ABS", "IF"))
    sources = [tmp_path / f"{i}.cc" for i in range(len(headers()))]
    for source, header in zip(sources, headers(), strict=True):
        source.write_text(f'{macros}#include "{header}"\n')
    output_of(*firmware.cxx_compiler(M4), f"-I{firmware.single_file()}", "-fsyntax-only", *sources)


def test_every_declared_function_links(tmp_path):
    """Inline functions are all compiled, and no other function is left to a desktop library."""
    texts = {header: (firmware.single_file() / header).read_text() for header in headers()}
    assert not [name for name, text in texts.items() if "\nTFL_CAPI_EXPORT" in text]
    includes = "".join(f'#include "{header}"\n' for header in texts)
    (tmp_path / "all.cc").write_text(f"{includes}TF_LITE_MICRO_TESTS_BEGIN TF_LITE_MICRO_TESTS_END")
    firmware.build_for_desktop(tmp_path / "all.cc", tmp_path, "-fkeep-inline-functions")
