"""`midge compile` and `midge info --target`. tests/firmware has the emulated boards."""

import re
import struct
from pathlib import Path

import numpy as np
import pytest

from rig import Draw, Graph, Model, Node, constant, firmware, run
from rig.compare import assert_same
from rig.firmware import DESKTOP, SANITIZED, output_of
from rig.model import as_model
from rig.networks import Network, draw_network
from rig.weighted import draw_layer


def results(image, feeds):
    return [done.outputs for done in image.run(feeds)]


@pytest.fixture
def widening(save_model):
    """A model whose middle tensor has 128 KiB."""
    draw = Draw.seeded(1)
    net = Network(draw, (1, 64, 64, 1))
    weights, bias, y = draw_layer(draw, net.x, (32, 3, 3, 1), per_channel=True)
    assert weights.data is not None
    assert bias.data is not None
    net.add("CONV_2D", [weights, bias], y, (1, 64, 64, 32), padding="SAME", stride_h=1, stride_w=1)
    window = {"filter_height": 4, "filter_width": 4, "stride_h": 4, "stride_w": 4}
    net.add("MAX_POOL_2D", [], y.like(), (1, 16, 16, 32), padding="VALID", **window)
    return as_model(net.nodes), save_model(net.nodes)


@pytest.mark.parametrize("seed", range(4))
def test_a_compiled_network_gives_the_same_bits(save_model, tmp_path, seed):
    model = as_model(draw_network(Draw.seeded(seed), 10))
    image = firmware.build(SANITIZED, save_model(model), tmp_path, level="-O1")
    assert_same(results(image, model.feeds), run(model))


def test_the_folder_builds_by_itself_and_has_no_parser(midge, digits, tmp_path):
    midge.text("compile", digits / "digits.tflite", "-o", "out")
    Path("out/main.c").write_text('#include "model.h"\nint main(void) { return model_invoke(); }\n')
    output_of("cc", *Path("out").glob("*.c"), "-lm", "-o", "program")
    output_of(tmp_path / "program")
    assert not [path for path in Path("out").iterdir() if re.search("format|graph|dsp", path.name)]


@pytest.mark.parametrize("compiler", ["cc -O0", "cc -O2", "c++ -O1"])
def test_two_models_share_an_arena_that_is_large_enough(midge, digits, widening, compiler):
    midge.text("compile", digits / "digits.tflite", "-o", "out", "--name", "digits")
    midge.text("compile", widening[1], "-o", "out", "--name", "Wide")
    Path("main.c").write_text(
        '#include <stdalign.h>\n#include "digits.h"\n#include "Wide.h"\n'
        "alignas(8) uint8_t both[WIDE_ARENA_BYTES + SPARE];\n"
        "int main(void) { return (uintptr_t)digits_input_0() - (uintptr_t)both >= sizeof both ||\n"
        "    digits_invoke() || Wide_invoke(); }\n"
    )
    flags = "-Iout", "-DDIGITS_ARENA=both", "-DWIDE_ARENA=both"
    with pytest.raises(AssertionError, match="WIDE_ARENA is smaller than WIDE_ARENA_BYTES"):
        output_of(*compiler.split(), *flags, "-DSPARE=-1", "-c", "main.c")
    for spare in 1, 0:
        output_of(*compiler.split(), *flags, f"-DSPARE={spare}", "-c", "main.c")
    output_of("cc", *flags, "main.o", *Path("out").glob("*.c"), "-lm", "-o", "program")
    output_of("./program")


@pytest.mark.parametrize("mode", [[], ["--interpreter"]])
def test_state_carries_over_until_a_reset(save_model, tmp_path, mode):
    draw = Draw.seeded()
    x = draw.input("int8", (5,))
    memory = draw.output("int8", (5,), draw.quantization("int8", zero_point=-17))
    memory.variable = True
    once, delayed = x.like((1, 1, 1, 5)), x.like((1, 2, 1, 5))
    nodes = [
        Node("ADD", [x, memory], [draw.output("int8", (5,))]),
        Node("RESHAPE", [x, constant([1, 1, 1, 5])], [once]),
        Node("CIRCULAR_BUFFER", [once], [delayed], cycles_max=1),
    ]
    model = as_model(nodes)
    image = firmware.build(DESKTOP, save_model(model), tmp_path, *mode, level="-O0")
    assert_same(results(image, [*model.feeds, None, *model.feeds]), run(model) * 2)


def test_outputs_that_are_constants_or_inputs(save_model, tmp_path):
    x = Draw.seeded().input("float32", (3,))
    folded, fixed = x.like((2,)), constant([7, 8, 9], "int16")
    model = Model(
        Graph([Node("NEG", [constant([1, 2], "float32")], [folded])], [x], [folded, fixed, x])
    )
    image = firmware.build(DESKTOP, save_model(model), tmp_path)
    assert_same(results(image, model.feeds), run(model))


def test_bad_data_fails_the_invoke(save_model, tmp_path):
    draw = Draw.seeded()
    index = draw.input("int32", (1,))
    node = Node("GATHER", [draw.constant("float32", (4,)), index], [draw.output("float32")])
    image = firmware.build(DESKTOP, save_model(node), tmp_path)
    assert len(image.run([[np.int32([3])]])) == 1
    with pytest.raises(AssertionError, match="the invoke failed"):
        image.run([[np.int32([4])]])


@pytest.mark.parametrize("mode", ["compiled", "interpreter"])
def test_max_ram_fits_or_says_how_low_it_can_go(midge, widening, tmp_path, mode):
    model, path = widening
    flags = ["--interpreter"] * (mode == "interpreter")
    assert midge.json("compile", path, "-o", "plain", *flags)["ram_bytes"] > 128 * 1024
    complaint = midge.error("compile", path, "-o", "out", "--max-ram", "4K", *flags)
    (least,) = re.findall(r"does not fit in 4096 bytes .* is (\d+)$", complaint)
    assert ": because of node 1 (MAX_POOL_2D), the least" in complaint
    assert not Path("out").exists()
    assert int(least) < 24 * 1024
    midge.error("compile", path, "-o", "out", "--max-ram", str(int(least) - 1), *flags)
    info = midge.json("info", path, "--target", "cortex-m4", "--max-ram", least)
    assert info["ram_bytes"][mode] == int(least)

    image = firmware.build(DESKTOP, path, tmp_path / "out", "--max-ram", least, *flags, level="-O0")
    assert image.symbols()["arena"] == int(least)
    assert_same(results(image, model.feeds), run(model))


def test_info_gives_what_compile_writes(midge, digits):
    model = digits / "digits.tflite"
    info = midge.json("info", model, "--target", "cortex-m55")
    for mode, flags in ("compiled", []), ("interpreter", ["--interpreter"]):
        report = midge.json("compile", model, "--target", "cortex-m55", "-o", mode, *flags)
        assert (report["ram_bytes"], report["weight_bytes"]) == (
            info["ram_bytes"][mode],
            info["weight_bytes"][mode],
        )
        assert sorted(report["files"]) == sorted(path.name for path in Path(mode).iterdir())
        assert f"MODEL_ARENA_BYTES {report['ram_bytes']}" in Path(mode, "model.h").read_text()
        assert re.search(
            rf" {report['ram_bytes']} +\d+  {mode}",
            midge.text("info", model, "--target", "portable"),
        )
    rows = re.findall(r"&midge_op_(\w+)", Path("interpreter/model.c").read_text())
    assert rows == ["conv_2d_mcu", "fully_connected_mcu", "softmax_q8"]


@pytest.mark.parametrize("words", [["info"], ["compile", "-o", "out"]])
def test_each_layer_has_its_kernel_and_a_costly_one_is_named(midge, save_model, words):
    draw = Draw.seeded(1)
    net = Network(draw, (1, 16, 16, 4), "int16")
    for depth in 4, 2:  # The second convolution is grouped, which `mcu` does not take.
        weights, bias, y = draw_layer(draw, net.x, (4, 3, 3, depth), weights_dtype="int8")
        net.add("CONV_2D", [weights, bias], y, net.shape, padding="SAME", stride_h=1, stride_w=1)
    net.add("RESHAPE", [constant([1024])], net.x.like(), (1024,))
    words = words[0], save_model(net.nodes), *words[1:], "--target", "cortex-m85"

    report = midge.json(*words)
    first, second, third = ((row["backend"], row["kernel"]) for row in report["layers"])
    assert first == ("mcu", "mcu_convolution_q16")
    assert second[0] == "reference"
    assert third == ("reference", None)
    share = pytest.approx(18 / (36 + 18 + 1))
    assert report["costly_reference"] == [
        {"operator": "CONV_2D", "backend": "reference", "count": 1, "share": share}
    ]
    text = midge.text(*words)
    assert re.search(r"with the helium kernels\n +0  CONV_2D +mcu +mcu_convolution_q16\n", text)
    assert re.search(r"plain reference code.*\n +1  CONV_2D +32.7% of the operations", text)
    assert " cpu" not in text


@pytest.mark.parametrize(
    "target", ["cortex-m0plus", "cortex-m3", "riscv32", "esp32", "esp32c3", "esp32s3"]
)
def test_targets_without_vector_kernels(midge, digits, target):
    report = midge.json("compile", digits / "digits.tflite", "--target", target, "-o", "out")
    assert "midge_kernels_mcu_portable_tiles.c" in report["files"]


@pytest.mark.parametrize("mode", [[], ["--interpreter"]])
def test_names_from_the_model_stay_text(midge, save_model, tmp_path, mode):
    name = '*/ \n#error "run"\n??/\n%n@$ é \\'
    draw = Draw.seeded()
    x, other = draw.input("float32", (2,)), draw.constant("float32", (2,))
    y = x.like((2,))
    x.name, other.name, y.name = name, "c" + name, "y" + name
    model = Model(Graph([Node("ADD", [x, other], [y])], signature=name))
    image = firmware.build(
        DESKTOP, save_model(model), tmp_path, "--signature", name, *mode, level="-O0"
    )
    assert_same(results(image, model.feeds), run(model))


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ([], "give it with -o DIR"),
        (["-o", "out", "--target", "m4"], 'no target "m4": choose from portable, cortex-m0'),
        (["-o", "out", "--name", "my-model"], "must be a letter and then"),
        (["-o", "out", "--name", "../up"], "must be a letter and then"),
        (["-o", "out", "--name", "x" * 49], "at most 48"),
        (["-o", "out", "--name", "midge_config"], "could clash"),
        (["-o", "out", "--name", "kws_constants"], "could clash"),
        (["-o", "out", "--name", "Float"], "could clash"),
        (["-o", "out", "--max-ram", "1.5K"], "whole number of bytes"),
        (["-o", "out", "--max-ram", "0"], "whole number of bytes"),
        (["-o", "out", "--max-ram", "17179869184G"], "more than this machine can address"),
        (["-o", "out", "--signature", "none"], "no signature"),
        (["-o", "out", "another.tflite"], "takes one model"),
    ],
)
def test_a_wrong_command_line_writes_nothing(midge, digits, words, reason):
    assert reason in midge.error("compile", digits / "digits.tflite", *words, status=2)
    assert not Path("out").exists()


def test_shapes_that_depend_on_data_are_refused(midge, save_model):
    draw = Draw.seeded()
    model = save_model(Node("WHERE", [draw.input("bool", (4,))], [draw.output("int64")]))
    assert "needs an interpreter on the heap" in midge.error("compile", model, "-o", "out")


def test_an_interpreter_gets_the_operators_that_an_offline_plan_takes(save_model, tmp_path):
    """Without the plan, the convolution would take the PAD in."""
    draw = Draw.seeded(1)
    net = Network(draw, (1, 6, 6, 2))
    net.add("PAD", [constant([[0, 0], [1, 1], [1, 1], [0, 0]])], net.x.like(), (1, 8, 8, 2))
    weights, bias, y = draw_layer(draw, net.x, (4, 3, 3, 2), per_channel=True)
    net.add("CONV_2D", [weights, bias], y, (1, 6, 6, 4), padding="VALID", stride_h=1, stride_w=1)
    plan = struct.pack("<9i", 1, 1, 6, *[-1] * 6)
    model = Model(Graph(net.nodes), metadata={"OfflineMemoryAllocation": plan})
    image = firmware.build(DESKTOP, save_model(model), tmp_path, "--interpreter", level="-O0")
    assert_same(results(image, model.feeds), run(model))
