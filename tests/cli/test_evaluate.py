import csv
import io
import json
import os
import pty
import subprocess
import wave
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from rig import Node, Quantization, Tensor, constant
from rig.metadata import about

CLASSES = 8
WEIGHTS = np.random.default_rng(0).integers(-8, 9, (CLASSES, 48))
NAMES = ["ant", "Blue jay", "cat, Felis catus", "n02085620 Chihuahua", "a/b", "crane", "crane", "7"]


def linear(weights):
    """Scores a 4 x 4 image. With --std 1 all its sums are exact."""
    x, y = Tensor("float32", (1, 4, 4, 3)), Tensor("float32")
    return Node("FULLY_CONNECTED", [x, constant(weights, "float32"), None], [y])


def save_scores(**folders):
    """Saves each row as a file, for a model whose output is its input."""
    for name, rows in folders.items():
        Path("set", name).mkdir(parents=True, exist_ok=True)
        for number, row in enumerate(rows):
            np.save(f"set/{name}/{number}.npy", np.float32([row]))


@pytest.fixture
def photos(midge):
    """300 noisy pictures of the classes' weights, in the order of their paths."""
    rng = np.random.default_rng(1)
    truth = np.sort(rng.integers(CLASSES, size=300))
    pixels = np.clip(128 + 2 * WEIGHTS[truth] + rng.normal(0, 50, (300, 48)), 0, 255).astype("u1")
    paths = [f"set/{index}/{number:03}.png" for number, index in enumerate(truth)]
    for path, image in zip(paths, pixels, strict=True):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(image.reshape(4, 4, 3)).save(path)
    return np.array(paths), pixels - 128.0, truth


def assert_agrees(report, scores, truth):
    ranking = np.argsort(-scores, kind="stable")
    answers = ranking[:, 0]
    in_top_5 = (ranking[:, :5] == truth[:, None]).sum()
    assert 100 < (answers == truth).sum() < in_top_5 < len(truth)
    assert (report["correct"], report["total"]) == ((answers == truth).sum(), len(truth))
    assert report["correct_in_top5"] == in_top_5
    assert report["top1"] == pytest.approx((answers == truth).mean())
    assert report["top5"] == pytest.approx(in_top_5 / len(truth))
    assert {row["index"]: (row["correct"], row["total"]) for row in report["classes"]} == {
        i: ((answers[truth == i] == i).sum(), (truth == i).sum()) for i in range(CLASSES)
    }
    shares = [row["correct"] / row["total"] for row in report["classes"]]
    assert shares == sorted(shares)
    mistakes = Counter(pair for pair in zip(truth, answers, strict=True) if pair[0] != pair[1])
    assert [
        ((row["class"]["index"], row["answer"]["index"]), row["count"])
        for row in report["confusions"]
    ] == sorted(mistakes.items(), key=lambda item: (-item[1], item[0]))
    return answers


@pytest.mark.parametrize("threads", ["1", "3"])
def test_two_models_agree_with_numpy(midge, save_model, photos, threads):
    paths, pixels, truth = photos
    coarse = WEIGHTS // 4
    models = save_model(linear(WEIGHTS), "a"), "--against", save_model(linear(coarse), "b")
    report = midge.json("evaluate", *models, "set", "--mean=128", "--threads", threads)
    before = assert_agrees(report, pixels @ WEIGHTS.T, truth)
    after = assert_agrees(report["against"], pixels @ coarse.T, truth)
    assert [
        (row["file"], *(row[key]["index"] for key in ("class", "answer", "against")))
        for row in report["changed"]
    ] == [(paths[i], truth[i], before[i], after[i]) for i in np.flatnonzero(before != after)]
    assert report["changed"]


def test_the_text(midge, identity, save_model):
    save_scores(ant=[[2, 1, 0], [1, 2, 0], [1, 2, 0]], bee=[[0, 2, 1]], cat=[[0, 1, 2], [2, 1, 1]])
    Path("labels.txt").write_text("ant\nbee\ncat\n")
    x, y = Tensor("float32", (1, 3)), Tensor("float32")
    other = save_model(Node("MUL", [x, constant([1, 1, 3], "float32")], [y]), "other")
    words = "evaluate", identity("float32", (1, 3)), "set", "--labels", "labels.txt"
    assert midge.text(*words, "--top=1").endswith(
        "\ntop-1   50.00%  3 of 6\n"
        "\nworst classes\n   33.33%  1 of 3  ant (class 0)\n"
        "\ncommonest confusions\n        2  ant (class 0) taken for bee (class 1)\n"
    )
    assert midge.text(*words, "--against", other).endswith(
        "\nchanged answers\n"
        "  now wrong  set/bee/0.npy: from bee (class 1) to cat (class 2)\n"
        "  now right  set/cat/1.npy: from ant (class 0) to cat (class 2)\n"
        "\n2 of 6 answers changed: 1 from right to wrong, and 1 from wrong to right.\n"
    )


@pytest.fixture
def named(identity):
    labels = {"outputs": [about(labels="l.txt")], "files": {"l.txt": "\n".join(NAMES)}}
    return "evaluate", identity("float32", (1, CLASSES), **labels), "set"


def test_the_ways_to_name_a_subfolder(midge, named):
    folders = ["ant", "blue_jay", "cat", "n02085620", "a_b", "005", "6/below", "7"]
    save_scores(**{name: [row] for name, row in zip(folders, np.eye(CLASSES), strict=True)})
    Path("set/ant").rename("elsewhere")
    Path("set/ant").symlink_to("../elsewhere")
    for empty in ".git", "0":
        Path("set", empty).mkdir()
    report = midge.json(*named)
    assert report["correct"] == report["total"] == CLASSES
    assert [row["label"] for row in report["classes"]] == NAMES


@pytest.mark.parametrize(
    ("name", "message"),
    [
        (
            "dog",
            "set/dog matches no class: name it by a label in l.txt, or by a number from 0 to 7",
        ),
        ("Blue", "set/Blue matches no class"),
        ("8", "set/8 matches no class"),
        ("crane", "set/crane could be class 5 or class 6"),
    ],
)
def test_a_subfolder_that_matches_no_class(midge, named, name, message):
    save_scores(ant=[np.ones(CLASSES)], **{name: [np.ones(CLASSES)]})
    assert message in midge.error(*named)


def test_labels_that_are_numbers(midge, identity):
    Path("labels.txt").write_text('"1"\n"2"\n"3"\n')
    words = "evaluate", identity("float32", (1, 3)), "set", "--labels", "labels.txt"
    save_scores(**{"1": [[1, 0, 0]], "2": [[0, 1, 0]]})
    assert midge.json(*words)["correct"] == 2
    save_scores(**{"0": [[1, 0, 0]]})
    assert "could be a label or a class number" in midge.error(*words)


@pytest.mark.parametrize("threads", ["1", "4"])
def test_unreadable_files_are_counted_apart(midge, identity, threads):
    save_scores(**{"0": [[1, 0]] * 20, "1": [[1, 0]] * 10})
    broken = sorted(f"set/{index}/{name}.jpg" for index in "01" for name in "+-abcdef")
    for path in [*broken, "set/README"]:
        Path(path).write_text("This is not a photo.")
    words = "evaluate", identity("float32", (1, 2)), "set", "--threads", threads
    result = midge.start(*words, "--json")
    report = json.loads(result.stdout)
    assert (result.returncode, report["correct"], report["total"]) == (1, 20, 30)
    assert report["unreadable"] == broken
    note, *errors = result.stderr.splitlines()
    assert note == "midge: set: passing over 1 file outside the subfolders"
    assert sorted(line.split(": ")[1] for line in errors) == broken
    assert "Left out: 16 files that could not be read." in midge.start(*words).stdout


def test_folders_and_models_that_cannot_be_evaluated(midge, identity, save_model):
    model = identity("float32", (1, 2)).rename("two")
    assert "one folder" in midge.error("evaluate", model, status=2)
    assert "cannot read set: No such file" in midge.error("evaluate", model, "set")
    Path("set/cat").mkdir(parents=True)
    assert "set has no files in subfolders" in midge.error("evaluate", model, "set")
    save_scores(cat=[[1, 0]])
    assert "matches no class: give --labels" in midge.error("evaluate", model, "set")
    assert "--crop is for images" in midge.error("evaluate", model, "set", "--crop=1", status=2)
    Path("labels.txt").write_text("ant\nbee\ncat\n")
    assert "has 3 labels" in midge.error("evaluate", model, "set", "--labels=labels.txt")

    x = Tensor("float32", (1, 2))
    wider = save_model(Node("CONCATENATION", [x, x], [Tensor("float32")], axis=1))
    assert "scores 2 classes, but" in midge.error("evaluate", model, "set", "--against", wider)
    both = save_model([Node(name, [x], [Tensor("float32")]) for name in ("NEG", "ABS")])
    assert "2 outputs that could be" in midge.error("evaluate", both, "set")
    index = save_model(Node("ARG_MAX", [x, constant(1)], [Tensor("int32")], output_type="INT32"))
    assert "is not a classifier" in midge.error("evaluate", index, "set")
    first, second = (
        identity("float32", (1, 2), files={"labels.txt": text}).rename(text[:3])
        for text in ("cat\ndog", "dog\ncat")
    )
    assert 'class 0 is "cat" in' in midge.error("evaluate", first, "set", "--against", second)
    result = midge.start("evaluate", identity("int32", (1, 2)), "set")
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.endswith("set: no file could be read\n")


@pytest.mark.parametrize("operator", ["LOGISTIC", "TANH"])
def test_one_score_is_two_classes(midge, save_model, operator):
    save_scores(cat=[[-0.1], [-3]], dog=[[0.1], [3], [-0.1]])
    Path("labels.txt").write_text("cat\ndog\n")
    model = save_model(Node(operator, [Tensor("float32", (1, 1))], [Tensor("float32")]))
    report = midge.json("evaluate", model, "set", "--labels=labels.txt")
    assert [(row["label"], row["correct"]) for row in report["classes"]] == [("dog", 2), ("cat", 2)]


def test_a_sound_gets_the_mean_of_its_windows(midge, identity):
    Path("set/2").mkdir(parents=True)
    for number in range(12):
        with wave.open(f"set/2/{number}.wav", "wb") as file:
            file.setparams((1, 2, 16000, 0, "NONE", ""))
            file.writeframes(np.int16([[900, 0, 800], [0, 900, 800]]).tobytes())
    report = midge.json("evaluate", identity("float32", (1, 3)), "set", "--threads=3")
    assert report["correct"] == 12


def test_a_quantised_model_takes_the_values_of_float_tensors(midge, identity):
    save_scores(**{"1": [[0.1, 0.2], [0.1, 0.9]]})
    coarse = identity("int8", (1, 2), Quantization(0.5)).rename("coarse")
    report = midge.json("evaluate", identity("float32", (1, 2)), "set", "--against", coarse)
    assert (report["correct"], report["against"]["correct"]) == (2, 1)


def test_a_float_model_assumes_the_range_of_the_quantised_one(midge, save_model, digits):
    Path("set/3").mkdir(parents=True)
    Path("set/3/x.png").symlink_to(digits / "three.png")
    x, y = Tensor("float32", (1, 16, 16, 1)), Tensor("float32")
    model = save_model(
        Node("FULLY_CONNECTED", [x, constant(np.eye(10, 256), "float32"), None], [y])
    )
    report = midge.json("evaluate", model, "set", "--against", digits / "digits.tflite")
    for side in report, report["against"]:
        image = side["inputs"][0]["image"]
        assert (image["mean"], image["std"]) == ([128], [128])
        assert image["normalization"] == "assumed"


@pytest.mark.parametrize(("size", "fraction"), [((14, 4), "1"), ((8, 20), "0.5")])
def test_a_centre_crop(midge, save_model, size, fraction):
    """Each class is one pixel. The middle 4 x 4 has the right one, and the rest is brighter."""
    for index in range(16):
        image = Image.new("L", size, 255)
        middle = Image.fromarray(np.uint8(100 * np.eye(16)[index]).reshape(4, 4))
        image.paste(middle, (size[0] // 2 - 2, size[1] // 2 - 2))
        Path(f"set/{index}").mkdir(parents=True)
        image.save(f"set/{index}/x.png")
    x, y = Tensor("float32", (1, 4, 4, 1)), Tensor("float32")
    words = "evaluate", save_model(Node("RESHAPE", [x, constant([1, 16])], [y])), "set"
    assert midge.json(*words, "--crop", fraction)["correct"] == 16
    assert "cropped to 4 x 4" in midge.text(*words, "--crop", fraction)
    assert midge.json(*words)["correct"] < 4


def test_names_stay_text(midge, identity):
    name = '=1+1 "\x1b[2J'
    save_scores(**{name: [[0, 1]]})
    Path("set", name, "\n.npy").write_text("damaged")
    model = identity("float32", (1, 2), files={"labels.txt": f"{name}\n@b"})
    text, table, line = (
        midge.start("evaluate", model, "set", o) for o in ("--", "--csv", "--json")
    )
    assert all("\x1b" not in done.stdout + done.stderr for done in (text, table, line))
    assert json.loads(line.stdout)["classes"][0]["label"] == name
    shown = name.replace("\x1b", "?")
    assert list(csv.reader(io.StringIO(table.stdout))) == [
        ["file", "index", "label", "answer", "answer_label"],
        [f"set/{shown}/?.npy", "0", f"'{shown}", "", ""],
        [f"set/{shown}/0.npy", "0", f"'{shown}", "1", "'@b"],
    ]


def test_a_terminal_shows_progress(midge, identity):
    save_scores(**{"0": [[1, 0]] * 3})
    reader, terminal = pty.openpty()
    words = [midge.program, "evaluate", identity("float32", (1, 2)), "set"]
    subprocess.run(words, stdout=subprocess.DEVNULL, stderr=terminal, check=True)
    os.close(terminal)
    shown = os.read(reader, 1000)
    os.close(reader)
    assert shown.endswith(b"] 2 of 3\r\x1b[K")
