import re
from pathlib import Path

import pytest

MANUAL = Path(__file__).resolve().parents[2] / "docs" / "command.md"


def test_version(midge):
    assert re.fullmatch(r"midge \d+\.\d+\.\d+\n", midge.text("--version"))


def test_no_words_show_the_help_as_an_error(midge):
    result = midge.start()
    assert (result.returncode, result.stdout, result.stderr) == (2, "", midge.text("--help"))


@pytest.mark.parametrize(
    "command", ["run", "evaluate", "info", "bench", "report", "compare", "compile"]
)
def test_the_manual_has_every_option_in_the_help(midge, command):
    text = midge.text(command, "--help")
    assert text.startswith(f"Usage: midge {command} MODEL")
    options = set(re.findall(r"--[a-z0-9_-]+", text))
    assert "--signature" in options
    assert options <= set(re.findall(r"--[a-z0-9_-]+", MANUAL.read_text()))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("walk", 'no command "walk"'),
        ("run", "needs a model"),
        ("run MODEL", "takes 1 input, but was given 0"),
        ("bench MODEL IMAGE IMAGE", "takes 1 input, but was given 2"),
        ("info MODEL MODEL", "takes one model"),
        ("info MODEL --colour", "no option --colour"),
        ("info MODEL -x", "no option -x"),
        ("info MODEL --labels a", "no option --labels"),
        ("info MODEL --thr 2", "no option --thr"),
        ("info MODEL --json=yes", "no option --json=yes"),
        ("info MODEL --threads", "--threads needs a value"),
        ("run MODEL IMAGE -o", "--output needs a value"),
        ("run MODEL IMAGE --output=", "--output needs a value"),
        ("info MODEL --threads 0", "from 1 to 256"),
        ("info MODEL --threads 2x", 'not "2x"'),
        ("bench MODEL --runs 99999999999999999999", "from 1 to 1000000"),
        ("info MODEL --backends gpu", 'no back end "gpu"'),
        ("run MODEL IMAGE --instruction-set z80", 'no instruction set "z80"'),
        ("run MODEL IMAGE --mean 127,5", "one number such as 127.5, or three"),
        ("run MODEL IMAGE --mean 1,2,3,4", "or three"),
        ("run MODEL IMAGE --mean nan", "or three"),
        ("run MODEL IMAGE --mean 1,2,3", "the input is grey"),
        ("run MODEL IMAGE --std 0", "cannot be 0"),
        ("run MODEL IMAGE --rate 8000", "are for sounds"),
        ("run MODEL IMAGE --hop 0", "a number from 0.0001 to 3600"),
        ("run MODEL IMAGE --threshold 0.5", "is for detectors"),
        ("run MODEL IMAGE --json --csv", "choose one"),
        ("run MODEL IMAGE --values --top 1", "cannot go with"),
        ("report MODEL", "needs a file to write"),
        ("compare MODEL --against-backends gpu", 'no back end "gpu"'),
        ("bench MODEL --dry_run=maybe", "takes true or false"),
        ("bench MODEL --input_layer_shape=1,16:2", "takes 1 shape such as"),
        ("bench MODEL --input_layer_shape=1,1,1,1,1,1,1,1,1", "takes 1 shape such as"),
        ("bench MODEL --input_layer_shape=1,-16,16,1", "--input_layer_shape: the input"),
        ("bench MODEL --input_layer_value_range=image,2,1", "takes NAME,LOW,HIGH"),
        ("bench MODEL --input_layer_value_files=photo:x", 'no input is named "photo"'),
        ("bench MODEL --input_layer_value_files=image", "takes NAME:FILE"),
        ("bench MODEL --use_gpu=true", "Midge has no such delegate"),
        ("bench MODEL --use_nnapi", "Midge has no such delegate"),
        ("bench MODEL --output_filepath=x", "Midge does not write that file"),
        ("bench MODEL --op_profiling_output_mode=proto", "takes stdout or csv"),
        ("bench MODEL --trace=x --profiling_output_csv_file=x", "cannot both be written"),
        ("bench MODEL --num_thread=2", "no option --num_thread=2"),
        ("run MODEL IMAGE --verbose", "no option --verbose"),
        ("bench MODEL --std 2", "no input is one"),
    ],
)
def test_a_wrong_command_line(midge, digits, line, message):
    files = {"MODEL": digits / "digits.tflite", "IMAGE": digits / "three.png"}
    assert message in midge.error(*(files.get(word, word) for word in line.split()), status=2)


def test_options_go_anywhere_until_two_dashes(midge, digits):
    Path("-three.png").symlink_to(digits / "three.png")
    text = midge.text("run", "--top=1", digits / "digits.tflite", "-oout", "--", "-three.png")
    assert "class 3" in text
    assert Path("out/0_probabilities.npy").exists()


@pytest.mark.parametrize("command", ["run", "info", "bench"])
def test_a_model_that_cannot_be_read(midge, digits, command):
    assert "cannot read absent.tflite: No such file" in midge.error(command, "absent.tflite")
    Path("cut.tflite").write_bytes((digits / "digits.tflite").read_bytes()[:5000])
    assert "cut.tflite: " in midge.error(command, "cut.tflite")
