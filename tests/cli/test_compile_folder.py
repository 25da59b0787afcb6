"""`midge compile` in a folder that already has files: the user's own, or other models'."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from rig import Draw, Node
from rig.firmware import output_of

OUT = Path("out")
in_each_mode = pytest.mark.parametrize("mode", [[], ["--interpreter"]], ids=["compiled", "file"])


@pytest.fixture
def model(digits):
    return digits / "digits.tflite"


@pytest.fixture
def other(save_model):
    """A model that needs other files of the runtime."""
    x = Draw.seeded().input("float32", (3,))
    return save_model(Node("NEG", [x], [x.like((3,))]))


def contents(folder=OUT):
    return {path.name: path.is_file() and path.read_bytes() for path in folder.iterdir()}


def build():
    Path("main.c").write_text("int main(void) { return 0; }\n")
    output_of("cc", "main.c", *OUT.glob("*.c"), "-lm", "-o", "program")


def rewrite_as_version_0_1_0():
    """That release marked only a model's own files, and its plans did not check the runtime.

    The files that are now in numeric/ were in base/.
    """
    for path in list(OUT.glob("midge_numeric_*")):
        path.rename(OUT / path.name.replace("_numeric_", "_base_"))
    for path in OUT.iterdir():
        mark, _, text = path.read_text().replace("midge_numeric_", "midge_base_").split("\n", 2)
        text = re.sub(
            r"#define MIDGE_CHECKS_RUNTIME\n(.*\n)#if .*\n#error .*\n#endif\n", r"\1", text
        )
        if path.name == "midge_config.h":
            settings = text[text.index("#ifndef MIDGE_NO_MESSAGES") :]
            text = f"// How Midge 0.1.0 is built for the target {mark.split()[-1]}\n\n{settings}"
        path.write_text(text.lstrip() if path.name.startswith("midge_") else f"{mark}\n{text}")


def rewrite_with_another_runtime():
    (digest,) = re.findall(r"MIDGE_RUNTIME (0x\w+)", (OUT / "midge_config.h").read_text())
    for path in OUT.iterdir():
        path.write_text(path.read_text().replace(digest, "0x1234"))


@pytest.mark.parametrize("text", ["", "int mine;\n", "// Not: // Written by midge compile 1, for"])
@pytest.mark.parametrize(
    "name", ["model.c", "model.h", "model_constants.c", "midge_config.h", "midge_steps_step.c"]
)
def test_a_file_of_the_users_is_never_replaced(midge, model, other, name, text):
    midge.text("compile", other, "-o", OUT)
    (OUT / name).write_text(text)
    before = contents()
    assert f"cannot replace {name} in out" in midge.error("compile", model, "-o", OUT)
    assert contents() == before


@in_each_mode
def test_the_users_other_files_stay(midge, model, mode):
    own = {
        "main.c": b"int main(void) { return 0; }\n",
        "midge.c": b'#include "midge.h"\n',
        "midge_glue.c": b'#include "midge_config.h"\n',
        "midge_glue.h": b"#ifndef MIDGE_GLUE_H\n",
        "midge_steps_mine.c": b"int mine;\n",
    }
    OUT.mkdir()
    for name, text in own.items():
        (OUT / name).write_bytes(text)
    midge.text("compile", model, "-o", OUT, *mode)
    assert own.items() < contents().items()
    assert "main.c in out" in midge.error("compile", model, "-o", OUT, "--name", "main", *mode)


def test_a_folder_in_the_way_leaves_the_old_files(midge, model, other):
    midge.text("compile", other, "-o", OUT)
    (OUT / "model.c").unlink()
    (OUT / "model.c").mkdir()
    before = contents()
    assert "not a regular file" in midge.error("compile", model, "-o", OUT)
    assert contents() == before


@in_each_mode
@pytest.mark.parametrize("is_old", [False, True])
def test_a_model_that_is_alone_leaves_nothing_of_the_last(midge, model, other, mode, is_old):
    midge.text("compile", model, "-o", OUT, "--target", "cortex-m55")
    if is_old:
        rewrite_as_version_0_1_0()
    for path in OUT.iterdir():  # As Git for Windows checks them out.
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    for folder in OUT, "fresh":
        midge.text("compile", other, "-o", folder, "--target", "cortex-m4", *mode)
    assert contents() == contents(Path("fresh"))


@pytest.mark.parametrize("name", ["first", "second"])
@pytest.mark.parametrize("is_old", [False, True])
def test_the_folder_keeps_its_target(midge, model, name, is_old):
    midge.text("compile", model, "-o", OUT, "--name", "first", "--target", "cortex-m55")
    if is_old:
        rewrite_as_version_0_1_0()
    assert midge.json("compile", model, "-o", OUT, "--name", name)["target"] == "cortex-m55"
    assert "MIDGE_MCU_HELIUM" in (OUT / "midge_config.h").read_text()


@in_each_mode
def test_another_target_is_refused_beside_another_model(midge, model, mode):
    midge.text("compile", model, "-o", OUT, "--name", "first", "--target", "cortex-m55", *mode)
    before = contents()
    complaint = midge.error("compile", model, "-o", OUT, "--target", "portable", *mode)
    assert re.search("for the target cortex-m55, and has another model in first", complaint)
    assert contents() == before


def test_names_may_not_differ_only_in_case(midge, model):
    midge.text("compile", model, "-o", OUT, "--name", "kws")
    assert "only in case" in midge.error("compile", model, "-o", OUT, "--name", "KWS")


@pytest.mark.parametrize("age", [rewrite_as_version_0_1_0, rewrite_with_another_runtime])
def test_a_plan_for_another_runtime_stops_the_build(midge, model, other, age):
    midge.text("compile", model, "-o", OUT, "--name", "kws")
    (OUT / "midge_steps_gone.c").write_text((OUT / "midge_steps_step.c").read_text())
    age()
    midge.text("compile", other, "-o", OUT, "--name", "fresh")
    with pytest.raises(AssertionError, match=r"error.*(kws.*compile again|compile again.*kws)"):
        build()
    midge.text("compile", model, "-o", OUT, "--name", "kws")
    build()


def test_models_may_be_compiled_at_once(midge, model, other):
    def compile_one(number):
        midge.text("compile", (model, other)[number % 2], "-o", OUT, "--name", f"model{number}")

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(compile_one, range(8)))
    build()
