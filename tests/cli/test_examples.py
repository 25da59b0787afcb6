import subprocess


def test_the_demo(midge, digits):
    words = digits / "digits.tflite", digits / "three.png", "--labels", digits / "labels.txt"
    score, answer = midge.text("run", *words).splitlines()[3].split(maxsplit=1)
    assert answer == "three (class 3)"
    assert float(score) > 0.9


def test_the_c_example(build_dir, digits):
    program = build_dir / "examples" / "classify"
    assert subprocess.check_output([program, digits / "digits.tflite"]).startswith(b"4, ")
