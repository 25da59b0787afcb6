import gzip
import json
import os
import re
import shutil
import sys

import numpy as np
import pytest

import midge
from rig import Node, Tensor, constant


def test_the_kernels(run, build_dir, repository):
    program = build_dir / "wasm/tests/kernels/test_kernels.wasm"
    run("node", repository / "tests/wasm/run_wasi.mjs", program, "--best", "simd128")


@pytest.mark.parametrize("half", [0, 1])
def test_the_corpus(run, build_dir, repository, corpus, half):
    """The runner's protocol has no strings, and no shapes other than the file's."""

    def suits_the_runner(path):
        case = np.load(path.with_suffix(".npz"))
        net = midge.Interpreter(str(path))
        details = net.get_input_details() + net.get_output_details()
        return all(one["dtype"] != np.bytes_ for one in details) and all(
            case[f"input_0_{i}"].size == one["shape"].prod()
            for i, one in enumerate(net.get_input_details())
        )

    cases = [path.with_suffix(".tflite") for path in sorted(corpus.glob("models/*.npz"))]
    models = [path for path in cases if suits_the_runner(path)]
    assert len(models) >= len(cases) - 2
    variables = {
        "MIDGE_RUNNER": f"node {repository}/tests/wasm/run_model.mjs {build_dir}/js",
        "PYTHONPATH": str(repository / "tests/emulated"),
    }
    check = (sys.executable, corpus / "check.py", "--runtime", "piped")
    run(*check, *models[half::2], env=os.environ | variables)


@pytest.mark.parametrize(
    "name",
    ["mobilenet_v2_224_int8", "mobilenet_v2_224_uint8", "yolox_nano_16x8", "mlperf_kws_int8"],
)
def test_integers_have_the_native_bits(javascript, corpus, tmp_path, name):
    path = corpus / f"models/{name}.tflite"
    net = midge.Interpreter(str(path))
    net.allocate_tensors()
    (given,), (made,) = net.get_input_details(), net.get_output_details()
    limits = np.iinfo(given["dtype"])
    values = np.random.default_rng(1).integers(
        limits.min, limits.max, given["shape"], given["dtype"]
    )
    values.tofile(tmp_path / "x.bin")
    net.set_tensor(given["index"], values)
    net.invoke()
    printed = javascript(f"""
        const bytes = new Uint8Array(readFileSync("x.bin"));
        const input = new {values.dtype.name.capitalize()}Array(bytes.buffer);
        console.log((await loadModel("{path}")).run([input])[0].join());""")
    assert json.loads(f"[{printed}]") == net.get_tensor(made["index"]).ravel().tolist()


def subtraction():
    a, b = (Tensor("float32", (1, 2), name=name, shape_signature=(-1, 2)) for name in "ab")
    return Node("SUB", [a, b], [Tensor("float32", (1, 2), name="__proto__")])


def test_details_names_and_resizing(javascript):
    javascript(
        """
        const model = await loadModel(readFileSync("model.tflite"));
        assert.deepEqual(model.inputs[1],
          { name: "b", type: "float32", shape: [1, 2],
            shapeSignature: [-1, 2], scale: 0, zeroPoint: 0 });
        const a = Float32Array.of(9, 5, 7, 1, 2).subarray(1), b = Float32Array.of(1, 2);
        assert.deepEqual(model.run([a.subarray(0, 2), b]), [Float32Array.of(4, 5)]);
        model.resize({ a: [2, 2] });
        assert.deepEqual(model.outputs[0].shape, [2, 2]);
        assert.deepEqual(Object.entries(model.run({ b, a })),
          [["__proto__", Float32Array.of(4, 5, 0, 0)]]);
        assert.equal(model.profile([a, b])[0].operator, "SUB");
        """,
        subtraction(),
    )


def test_wrong_calls_throw_and_leave_the_model_usable(javascript):
    javascript(
        """
        const model = await loadModel("model.tflite"), x = Float32Array.of(1, 2);
        assert.throws(() => model.run([x]), /has 2 inputs, but was given 1/);
        assert.throws(() => model.run(x), /in an array/);
        assert.throws(() => model.run([x, [1, 2]]), /give Float32Array, not Array/);
        assert.throws(() => model.run([x, new Int32Array(2)]), /not Int32Array/);
        assert.throws(() => model.run([x, new Float32Array(3)]), /give 2 elements, not 3/);
        assert.throws(() => model.run({ a: x }), /"b" is missing/);
        assert.throws(() => model.run({ a: x, b: x, c: x }), /no input "c"/);
        assert.throws(() => model.resize({ a: [1.5] }), RangeError);
        assert.throws(() => model.resize({ a: [-1, 2] }), MidgeError);
        assert.throws(() => model.resize({ a: [1, 3] }), /SUB/);
        assert.throws(() => model.signature("x"), /no signature "x"/);
        assert.deepEqual(model.run([x, x]), [new Float32Array(2)]);
        model.dispose();
        model.dispose();
        for (const call of [() => model.run([x, x]), () => model.inputs, () => model.reset()])
          assert.throws(call, /disposed of/);
        await assert.rejects(loadModel(42), TypeError);
        await assert.rejects(loadModel("missing.tflite"), /ENOENT/);
        """,
        subtraction(),
    )


def test_strings_and_booleans(javascript):
    words, flags = Tensor("string", (3,)), Tensor("bool", (2,))
    javascript(
        """
        const model = await loadModel("model.tflite");
        assert.deepEqual(model.run([["naïve", "", "\\ufeffx"], Uint8Array.of(7, 0)]),
          [["\\ufeffx", "", "naïve"], Uint8Array.of(0, 1)]);
        assert.throws(() => model.run([["a"], new Uint8Array(2)]), MidgeError);
        """,
        [
            Node("GATHER", [words, constant([2, 1, 0], "int32")], [Tensor("string")]),
            Node("LOGICAL_NOT", [flags], [Tensor("bool")]),
        ],
    )


def test_signatures_share_state_which_reset_clears(javascript, corpus):
    javascript(f"""
        const model = await loadModel("{corpus}/models/mww_v2_okay_nabu.tflite");
        const runner = model.signature(model.signatures[0]);
        const clip = readFileSync("{corpus}/inputs/okay_nabu_features_int8.bin");
        const listen = (pick) => Array.from({{ length: clip.length / 120 }}, (_, i) =>
          pick(i).run([new Int8Array(clip.buffer, clip.byteOffset + 120 * i, 120)])[0][0]);
        const alone = listen(() => model);
        assert.ok(Math.max(...alone) > 200);
        assert.notDeepEqual(listen(() => model), alone);
        model.reset();
        assert.deepEqual(listen((i) => (i % 2 ? model : runner)), alone);
        """)


def test_damaged_files_throw(javascript, corpus):
    javascript(f"""
        const whole = readFileSync(DIGITS);
        for (let size = 0; size < whole.length - 64; size += 97)
          await assert.rejects(loadModel(whole.subarray(0, size)), MidgeError);
        let refused = 0;
        for (let at = 0; at < whole.length; at += 13) {{
          const damaged = Uint8Array.from(whole);
          damaged[at] ^= 0xa5;
          await loadModel(damaged, {{ maxMemory: 1e7 }}).then(
            (model) => model.dispose(),
            (error) => (assert.ok(error instanceof MidgeError, error), refused++));
        }}
        assert.ok(refused > 10);
        const flex = "{corpus}/refuse/refuse_flex_planestrike.tflite";
        await assert.rejects(loadModel(flex), /FlexMultinomial/);
        (await loadModel(whole)).run([new Int8Array(256)]);
        """)


def test_a_full_memory_throws_and_results_outlive_its_growth(javascript):
    javascript(
        """
        const model = await loadModel("model.tflite");
        const x = Float32Array.of(3, 4), y = new Float32Array(2);
        const [before] = model.run([x, y]), size = memorySize();
        model.resize({ a: [1e6, 2] });
        assert.ok(memorySize() > size);
        assert.deepEqual(before, x);
        assert.throws(() => model.resize({ a: [2e7, 2] }),
          { name: "MidgeError", message: /memory/ });
        await assert.rejects(loadModel(new Uint8Array(1e8)), /out of memory/);
        await assert.rejects(loadModel(DIGITS, { maxMemory: 100 }), MidgeError);
        model.resize({ a: [1, 2] });
        assert.deepEqual(model.run([x, y]), [x]);
        """,
        subtraction(),
        ["--wasm-max-mem-pages=1024"],  # 64 MiB.
    )


def test_memory_is_level_over_loads_and_disposals(javascript):
    javascript("""
        const bytes = readFileSync(DIGITS);
        let size;
        for (let i = 0; i < 10000; i++) {
          const model = await loadModel(bytes);
          model.signatures.forEach((key) => model.signature(key));
          model.run([new Int8Array(256)]);
          model.dispose();
          await assert.rejects(loadModel(bytes, { maxMemory: 2000 }));
          size ??= memorySize();
        }
        assert.equal(memorySize(), size);
        """)


def manuals_block(repository, language):
    page = (repository / "docs/javascript.md").read_text()
    return re.search(rf"^```{language}\n(.*?)^```", page, re.M | re.S)[1]


def test_the_packed_package_is_small_and_runs_elsewhere(run, build_dir, repository, tmp_path):
    offline = ("--offline", "--no-audit", "--no-update-notifier", "--cache", tmp_path / "cache")
    archive = tmp_path / run("npm", "pack", *offline, build_dir / "js").strip()
    assert archive.stat().st_size < 400_000
    (tmp_path / "package.json").write_text("{}")
    run("npm", "install", *offline, archive)
    shutil.copy(repository / "examples/digits/digits.tflite", tmp_path)
    (tmp_path / "app.mjs").write_text(manuals_block(repository, "js"))
    assert run("node", "app.mjs") == "1\n"
    assert "function loadModel" in (tmp_path / "node_modules/midge/midge.d.mts").read_text()


def test_the_manuals_recipe_for_wasi(run, build_dir, repository, tmp_path):
    shutil.copy(repository / "examples/digits/digits.tflite", tmp_path)
    (tmp_path / "main.c").write_text(manuals_block(repository, "c"))
    path = f"{build_dir}{os.pathsep}{os.environ['PATH']}"
    run("sh", "-ec", manuals_block(repository, "sh"), env=os.environ | {"PATH": path})
    assert run("node", repository / "tests/wasm/run_wasi.mjs", "digits.wasm") == "1\n"
    assert len(gzip.compress((tmp_path / "digits.wasm").read_bytes())) < 30_000
