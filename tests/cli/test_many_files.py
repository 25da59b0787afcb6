import csv
import json
import os
import pty
import select
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image


@pytest.fixture
def folder(midge):
    """Arrays of growing length, in the order of their paths, among things to pass over."""
    Path("in/b").mkdir(parents=True)
    for length, name in enumerate(["a", "b/a", "c"], 1):
        np.save(f"in/{name}.npy", np.full(length, length, np.int32))
    Path("in/.DS_Store").write_text("hidden")
    Path("in/b/loop").symlink_to("..")
    return "in"


def test_a_folder_gives_json_lines(midge, identity, folder):
    lines = midge.json_lines("run", identity("int32", (1,)), folder)
    assert [(line["inputs"][0]["file"], line["outputs"][0]["values"]) for line in lines] == [
        ("in/a.npy", [1]),
        ("in/b/a.npy", [2, 2]),
        ("in/c.npy", [3, 3, 3]),
    ]


def test_a_bad_file_does_not_stop_the_rest(midge, identity, folder):
    Path("in/b/bad.npy").write_bytes(b"\x93NUMPY")
    result = midge.start("run", identity("int32", (1,)), "absent", folder, "--json")
    assert result.returncode == 1
    assert [json.loads(line)["outputs"][0]["values"][0] for line in result.stdout.splitlines()] == [
        1,
        2,
        3,
    ]
    absent, bad = result.stderr.splitlines()
    assert "cannot read absent" in absent
    assert "in/b/bad.npy: the file ends" in bad


def test_a_fault_that_is_not_the_files_is_reported_once(midge, identity, folder):
    Path("labels.txt").write_text("a\nb\nc\nd")
    model = identity("int32", (1,))
    assert "has 4 labels" in midge.error("run", model, folder, "--labels", "labels.txt")
    Path("empty").mkdir()
    assert "the folder has no files" in midge.error("run", model, "empty")


def test_each_run_saves_and_draws_under_its_own_name(midge, identity):
    for name in "a b.png", "a_b.png":
        Image.new("RGB", (4, 4)).save(name)
    midge.text("run", identity("uint8", (1, 4, 4, 3)), "a b.png", "a_b.png", "-oo", "--draw=d")
    assert sorted(str(path) for path in Path().glob("[od]/**/*.*")) == [
        "d/0_a_b_png.png",
        "d/1_a_b_png.png",
        "o/0_a_b_png/0_y.npy",
        "o/1_a_b_png/0_y.npy",
    ]


def test_csv_keeps_text_as_text(midge, identity, save_array):
    Path("labels.txt").write_text('say "a, b"\n=1+1\n')
    files = save_array([[2, 1]], "f4", "a,b.npy"), save_array([[1, 4]], "f4")
    text = midge.text("run", identity("float32", (1, 2)), *files, "--labels=labels.txt", "--csv")
    rows = list(csv.DictReader(text.splitlines()))
    assert all(None not in row and None not in row.values() for row in rows)
    assert [(row["file"], row["label"], row["score"]) for row in rows] == [
        ("a,b.npy", 'say "a, b"', "2"),
        ("a,b.npy", "'=1+1", "1"),
        ("x.npy", "'=1+1", "4"),
        ("x.npy", 'say "a, b"', "1"),
    ]


def test_a_terminal_gets_a_progress_bar_that_leaves_no_trace(midge, identity, folder):
    ours, theirs = pty.openpty()
    words = [midge.program, "run", identity("int32", (1,)), folder]
    assert subprocess.check_output(words, stderr=theirs, text=True) == midge.text(*words[1:])
    shown = b""
    while shown.count(b"\x1b[K") < 3:
        assert select.select([ours], [], [], 30)[0], shown
        shown += os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert shown.endswith(b"[" + b"#" * 20 + b" " * 10 + b"] 2 of 3\r\x1b[K")
