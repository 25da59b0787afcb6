"""The library builds and runs with older compilers, C libraries and processors.

`make test-builds` installs the toolchains. Nothing is optimised, to save time.
"""

import json
import os
import subprocess

import numpy as np
import pytest

from rig import Draw
from rig.c_api import BUILD, REPOSITORY
from rig.firmware import output_of, single_file
from rig.library import run_file

TOOLCHAINS = BUILD / "toolchains"
MODEL = REPOSITORY / "examples/digits/digits.tflite"
RUNNER = REPOSITORY / "tests/emulated/run_model.c"
GLIBC_2_28 = TOOLCHAINS / "glibc-2.28/aarch64-conda-linux-gnu/sysroot"


def old_gcc(version):
    return next((TOOLCHAINS / f"gcc-{version}/bin").glob("x86_64-*-gcc"))


def check_runs(*command):
    """Takes the command that starts run_model."""
    image = Draw.seeded().values("int8", (1, 16, 16, 1))
    done = subprocess.run(
        [*command, MODEL, "2"], input=b"i" + image.tobytes(), capture_output=True, check=True
    )
    ((expected,),) = run_file(MODEL.read_bytes(), [[image]])
    np.testing.assert_array_equal(np.frombuffer(done.stdout[-10:], np.int8), expected.ravel())


def build_single_file(folder, *compiler):
    program = folder / "run_model"
    sources = RUNNER, single_file() / "midge.c"
    libraries = "-lm", "-pthread", "-ldl"
    output_of(*compiler, "-std=c11", f"-I{REPOSITORY}/include", *sources, *libraries, "-o", program)
    return program


def configure(folder, compiler):
    settings = f"CMAKE_C_COMPILER={compiler}", "CMAKE_BUILD_TYPE=None", "MIDGE_BUILD_CLI=OFF"
    options = (f"-D{setting}" for setting in (*settings, "CMAKE_EXPORT_COMPILE_COMMANDS=ON"))
    output_of("cmake", "-GNinja", "-S", REPOSITORY, "-B", folder, *options)
    return [entry["file"] for entry in json.loads((folder / "compile_commands.json").read_text())]


def vnni_folders(sources):
    return {path.split("/")[-2] for path in sources if path.endswith("q8_vnni.c")}


def test_cmake_with_gcc_7(tmp_path):
    assert not vnni_folders(configure(tmp_path, old_gcc(7)))
    output_of("cmake", "--build", tmp_path)
    libraries = tmp_path / "libmidge.a", "-lm", "-pthread", "-ldl", "-lrt"
    program = tmp_path / "run_model"
    output_of(old_gcc(7), f"-I{REPOSITORY}/include", RUNNER, *libraries, "-o", program)
    check_runs(program)


def test_cmake_with_gcc_10_leaves_out_only_avx_vnni_and_amx(tmp_path):
    assert vnni_folders(configure(tmp_path, old_gcc(10))) == {"avx512"}
    sources = "os/cpu.c", "kernels/kernels.c", "kernels/avx512/q8_vnni.c"
    objects = [f"src/CMakeFiles/midge_internal.dir/{source}.o" for source in sources]
    output_of("ninja", *objects, cwd=tmp_path)
    wanted = output_of("nm", "--undefined-only", objects[1], cwd=tmp_path).split()
    assert "midge_q8_avx512vnni" in wanted
    assert not {"midge_q8_avxvnni", "midge_q8_amx"} & set(wanted)


def test_cmake_leaves_out_nothing_for_a_recent_gcc(tmp_path):
    assert vnni_folders(configure(tmp_path, "gcc")) == {"avx2", "avx512"}


def test_the_single_file_with_gcc_7(tmp_path):
    # Its glibc is 2.12, which has the clock in librt.
    check_runs(build_single_file(tmp_path, old_gcc(7), "-Wl,--no-as-needed", "-lrt"))


def test_the_single_file_with_glibc_2_28_on_aarch64(tmp_path):
    compiler = "aarch64-linux-gnu-gcc"
    own_headers = output_of(compiler, "-print-file-name=include").strip()
    # Debian's compiler would prefer its own C library to the sysroot's.
    headers = "-nostdinc", f"-isystem{own_headers}", f"-isystem{GLIBC_2_28}/usr/include"
    libraries = f"--sysroot={GLIBC_2_28}", f"-B{GLIBC_2_28}/usr/lib64", f"-L{GLIBC_2_28}/usr/lib64"
    program = build_single_file(tmp_path, compiler, *headers, *libraries)
    check_runs("qemu-aarch64", "-L", GLIBC_2_28, program)


def test_the_single_file_for_armv6(tmp_path):
    """With the flags of 32-bit Raspberry Pi OS. Debian's C library needs ARMv7 to run."""
    flags = "-march=armv6", "-mfpu=vfp", "-marm", "-static"
    program = build_single_file(tmp_path, "arm-linux-gnueabihf-gcc", *flags)
    check_runs("qemu-arm", program)

    # In 32 bits, its size would be that of the model alone.
    large = tmp_path / "large.tflite"
    large.write_bytes(MODEL.read_bytes())
    os.truncate(large, 2**32 + MODEL.stat().st_size)
    with pytest.raises(AssertionError, match="Too large for this machine's address space"):
        output_of("qemu-arm", program, large, "1")
