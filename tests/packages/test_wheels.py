import re
import zipfile

import numpy as np
import pytest
import soundfile
from PIL import Image

MODEL = "examples/digits/digits.tflite"
SYSTEM_LIBRARY = re.compile(
    r"(ld-linux|libc\.|libm\.|libmvec|libgcc_s|libstdc\+\+|libz\.|linux-vdso)"
)


def wheel_for(build_dir, machine):
    (wheel,) = (build_dir / "packages").glob(f"midge-*-cp311-abi3-manylinux*_{machine}.whl")
    return wheel


@pytest.fixture
def wheel(build_dir):
    return wheel_for(build_dir, "x86_64")


def check_formats(shell, corpus):
    three = Image.open(shell.folder / "examples/digits/three.png").convert("RGB")
    for extension in "jpg", "png", "webp", "gif", "tiff", "bmp":
        three.save(shell.folder / f"three.{extension}")
        assert "class 3" in shell(f"midge run {MODEL} three.{extension} --top 1")
    whistle = 0.5 * np.sin(np.arange(48000) * 0.2)
    for extension, subtype in [
        *[(name, None) for name in ("wav", "flac", "mp3", "aiff")],
        ("ogg", "VORBIS"),
        ("ogg", "OPUS"),
    ]:
        soundfile.write(shell.folder / f"tone.{extension}", whistle, 48000, subtype)
        heard = shell(f"midge run '{corpus}/models/yamnet.tflite' tone.{extension} --csv --top 1")
        assert "Sine wave" in heard.splitlines()[1]
    pixels = np.zeros((1, 16, 16, 1), np.int8)
    np.save(shell.folder / "x.npy", pixels)
    np.savez_compressed(shell.folder / "x.npz", pixels)
    assert shell(f"midge run {MODEL} x.npy x.npz --json").count("\n") == 2


def test_the_wheel_has_the_package_and_a_command_with_its_own_libraries(shell, wheel, corpus):
    shell.use_new_python()
    shell(f"pip install '{wheel}'")
    shell.check_python(corpus)
    assert shell("command -v midge") == f"{shell.folder}/venv/bin/midge\n"
    check_formats(shell, corpus)
    for line in shell("ldd venv/lib/*/site-packages/midge/bin/midge").splitlines():
        assert "/midge.libs/" in line or SYSTEM_LIBRARY.search(line)


def test_the_wheel_has_the_licences_of_its_libraries(wheel):
    folder = next(path for path in zipfile.Path(wheel).iterdir() if path.suffix == ".dist-info")
    licences = {path.name: path.read_text() for path in (folder / "licenses/bundled").iterdir()}
    assert "Erik de Castro Lopo" in licences["libsndfile1.txt"]
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in licences["LGPL-2.1"]
    assert "Apache-2.0 AND LicenseRef-bundled-libraries" in (folder / "METADATA").read_text()


def test_the_extra_for_language_models(shell, wheel):
    shell.use_new_python()
    shell(f"pip install '{wheel}[llm]'")
    shell.write_language_model()
    assert shell("midge-chat toy.litertlm Four").strip() == "Yes"
    assert "--top-k" in shell("man --warnings -M venv/share/man midge-chat 2>warnings")
    assert shell("cat warnings") == ""
    assert (shell.folder / "venv/share/bash-completion/completions/midge-chat").is_file()


def test_the_arm_wheel_under_qemu(shell, build_dir, corpus):
    zipfile.ZipFile(wheel_for(build_dir, "aarch64")).extractall(shell.folder / "site")
    shell.variables["PYTHONPATH"] = "site"
    python = f"'{build_dir}/toolchains/python-aarch64/bin/python3'"
    models = [f"'{corpus}/models/mlperf_vww_{kind}.tflite'" for kind in ("int8", "f32")]
    shell(
        f"qemu-aarch64 -cpu cortex-a76 -L /usr/aarch64-linux-gnu {python} "
        f"'{corpus}/check.py' --threads 2 {' '.join(models)}"
    )
