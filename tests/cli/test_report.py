import json
import os
import re
import shutil
import subprocess
from collections import defaultdict
from html import unescape
from pathlib import Path

import pytest

from rig import Node, Tensor

MARKUP = "\"></td></title></svg><img src=x><script>document.body.remove()</script>&amp;'"

# It measures the page from outside, in a frame, since the page's own policy forbids scripts.
PROBE = """<iframe src="report.html" width="1200" height="900"></iframe><pre></pre><script>
onload = () => {
  const page = frames[0].document, all = (selector) => [...page.querySelectorAll(selector)];
  const box = (element) => element.getBoundingClientRect().toJSON();
  document.querySelector("pre").textContent = JSON.stringify({
    title: page.title,
    foreign: all("img, script, link, [src], [href]:not([href^='#'])").length,
    rows: all("#layers tr").map((row) => [...row.cells].map((cell) => cell.textContent.trim())),
    tips: all("#layers [title]").map((cell) => cell.title),
    buffers: all("#arena rect").map((rect) => ({...box(rect), tip: rect.textContent})),
    bars: all("#costs rect").map(box),
    arena: box(page.querySelector("#arena")),
    peak: {...box(page.querySelector(".peak")), text: page.querySelector("#peak").textContent},
    overflows: page.documentElement.scrollWidth > page.documentElement.clientWidth,
  });
};
</script>"""


def open_in_chromium():
    if not shutil.which("chromium"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not installed")
    Path("probe.html").write_text(PROBE)
    options = ["--headless", "--no-sandbox", "--disable-gpu", "--allow-file-access-from-files"]
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    page = Path("probe.html").resolve().as_uri()
    dom = subprocess.run(
        ["chromium", *options, *offline, "--user-data-dir=profile", "--dump-dom", page],
        env={name: value for name, value in os.environ.items() if name != "LD_PRELOAD"},
        capture_output=True,
        text=True,
        timeout=300,
        check=True,
    ).stdout
    return json.loads(unescape(re.search(r"<pre>(.*)</pre>", dom)[1]))


def test_the_page_in_a_browser(midge, save_model):
    x = Tensor("float32", (1, 256), name="x")
    wide, result = Tensor("float32", name=MARKUP), Tensor("float32", name="result")
    narrow = Tensor("float32", name="narrow")
    nodes = [
        Node("NEG", [x], [narrow]),
        Node("CONCATENATION", [narrow, x, x], [wide], axis=1),
        Node("ABS", [wide], [result]),
    ]
    model = save_model(nodes, "<b>&.tflite")
    midge.text("report", model, "-o", "report.html", "--runs", "3", "--backends", "reference")
    page = open_in_chromium()

    assert (page["title"], page["foreign"], page["overflows"]) == ("<b>&.tflite", 0, False)
    heading, *cells = page["rows"]
    rows = [dict(zip(heading, row, strict=True)) for row in cells]
    assert [(row["Operator"], row["Output"], row["Name"]) for row in rows] == [
        ("NEG", "float32 [1, 256]", "narrow"),
        ("CONCATENATION", "float32 [1, 768]", MARKUP),
        ("ABS", "float32 [1, 768]", "result"),
    ]
    assert page["tips"] == ["narrow", MARKUP, "result"]
    assert sum(float(row["Share"][:-1]) for row in rows) == pytest.approx(100, abs=0.2)
    assert len(page["bars"]) == 3

    buffers = {buffer["tip"].split(": ", 1)[1]: buffer for buffer in page["buffers"]}
    assert buffers.keys() == {"x", "narrow", MARKUP}  # ABS works in place.
    assert buffers[MARKUP]["height"] == pytest.approx(3 * buffers["x"]["height"], rel=0.02)
    assert buffers["x"]["width"] == pytest.approx(1.5 * buffers["narrow"]["width"], rel=0.02)
    assert page["peak"]["text"] == "peak: 5,120 bytes in use at node 1"
    for buffer in buffers.values():
        assert buffer["left"] < page["peak"]["left"] < buffer["right"]
        assert page["arena"]["top"] < buffer["top"] < buffer["bottom"] < page["arena"]["bottom"]


def figure(pattern):
    return int(re.search(pattern, Path("r.html").read_text())[1].replace(",", ""))


@pytest.mark.parametrize("options", [["--runs=1"], ["--target=cortex-m4"]])
def test_the_peak_counts_each_byte_once(midge, digits, options):
    midge.text("report", digits / "digits.tflite", *options, "-o", "r.html")
    page = Path("r.html").read_text().replace(",", "")
    in_use = defaultdict(set)
    for numbers in re.findall(r"(\d+) bytes at (\d+) nodes (\d+) to (\d+)", page):
        size, offset, first, last = map(int, numbers)
        for node in range(first, last + 1):
            in_use[node].update(range(offset, offset + size))
    node = max(sorted(in_use), key=lambda node: len(in_use[node]))
    assert f"peak: {len(in_use[node])} bytes in use at node {node}<" in page


def test_the_page_for_a_chip(midge, digits):
    words = digits / "digits.tflite", "--target", "cortex-m4"
    midge.text("report", *words, "-o", "r.html")
    ram = midge.json("info", *words)["ram_bytes"]["compiled"]
    assert figure(r"RAM, less the stack.*?([\d,]+) bytes") == ram
    assert figure(r"peak: ([\d,]+)") <= figure(r"Activations share ([\d,]+)") == ram
    page = Path("r.html").read_text()
    assert "mcu_convolution" in page
    assert not re.search(r"\bms\b", page)

    result = midge.start("report", *words, "-o", "r.html", "--max-ram", "1")
    assert (result.returncode, result.stdout) == (1, "Wrote r.html\n")
    assert f"can run in is {figure(r'Activations share ([0-9,]+)')}" in result.stderr


def test_a_chip_has_the_models_own_shapes(midge, identity, save_array):
    words = "report", identity("int8", (2,)), "--target=cortex-m0", "-or.html"
    midge.text(*words, save_array([1, 2], "i1"))
    assert "would resize an input" in midge.error(*words, save_array([1, 2, 3], "i1"))


def test_shapes_that_depend_on_data(midge, save_model, save_array):
    x, shape, y = Tensor("float32", (6,)), Tensor("int32", (2,)), Tensor("float32", (1, 6))
    arrays = save_array(range(6), "f4"), save_array([3, 2], "i4", "shape.npy")
    midge.text(
        "report", save_model(Node("RESHAPE", [x, shape], [y])), *arrays, "-or.html", "--runs=1"
    )
    assert figure(r"From node (\d+) on, shapes depend on data") == 0
    assert "float32 [3, 2]" in Path("r.html").read_text()
