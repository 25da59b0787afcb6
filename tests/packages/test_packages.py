import re
import shutil

import pytest
from PIL import Image

MODEL = "examples/digits/digits.tflite"
PROJECT = """cmake_minimum_required(VERSION 3.21)
project(app C)
{}
add_executable(app ../examples/classify.c)
target_link_libraries(app PRIVATE midge::midge)
"""
THROUGH_TFLITE = """#include <stdio.h>
#include <tensorflow/lite/c/c_api.h>
int main(int argc, char **argv) {
    TfLiteInterpreter *net = TfLiteInterpreterCreate(TfLiteModelCreateFromFile(argv[1]), NULL);
    if (!net || TfLiteInterpreterAllocateTensors(net) || TfLiteInterpreterInvoke(net))
        return 1;
    printf("%zu", TfLiteTensorByteSize(TfLiteInterpreterGetOutputTensor(net, 0)));
}
"""


def check_cmake_project(shell, name, preamble):
    (shell.folder / name).mkdir()
    (shell.folder / name / "CMakeLists.txt").write_text(PROJECT.format(preamble))
    shell(f"cmake -S {name} -B {name}/build -G Ninja && cmake --build {name}/build")
    assert shell(f"{name}/build/app {MODEL}").startswith("4, ")


def check_library(shell, prefix):
    shell.use_prefix(prefix)
    check_cmake_project(shell, "finder", "find_package(midge 0.1 REQUIRED)")
    assert f"midge_DIR:PATH={prefix}/" in shell("cat finder/build/CMakeCache.txt")
    shell("cc examples/classify.c $(pkg-config --cflags --libs midge) -o plain")
    assert shell(f"./plain {MODEL}").startswith("4, ")
    shell.write_language_model()
    shell("cc examples/generate.c $(pkg-config --cflags --libs midge-generate) -o generate")
    assert bytes(map(int, shell("./generate toy.litertlm $(seq 10)").split())) == b"Yes"


@pytest.fixture
def deb(shell, build_dir):
    """The prefix of the unpacked package. Installing it would change the machine."""
    shell(f"dpkg-deb --extract '{build_dir}'/packages/midge_*.deb root")
    shell.use_prefix(shell.folder / "root/usr")
    return shell.folder / "root/usr"


def test_the_deb(shell, deb, build_dir):
    package = f"'{build_dir}'/packages/midge_*.deb"
    assert "Inst midge" in shell(f"apt-get install --simulate --reinstall {package}")
    assert "libsndfile1" in shell(f"dpkg-deb --field {package} Depends")
    assert "class 3" in shell(f"{deb}/bin/midge run {MODEL} examples/digits/three.png --top 1")
    check_library(shell, deb)


def test_tensorflow_lites_api(shell, deb):
    (shell.folder / "app.c").write_text(THROUGH_TFLITE)
    shell("cc app.c $(pkg-config --cflags --libs midge-tflite) -o plain")
    (shell.folder / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.21)\nproject(app C)\nfind_package(midge REQUIRED)\n"
        "add_executable(app app.c)\ntarget_link_libraries(app PRIVATE midge::tensorflowlite_c)\n"
    )
    shell("cmake -B build -G Ninja && cmake --build build")
    assert shell(f"./plain {MODEL} && build/app {MODEL}") == "1010"
    assert list(deb.glob("lib*/**/libmidge_delegate.so"))


@pytest.mark.usefixtures("deb")
def test_the_manuals_cxx_program_names_the_macaw(shell, repository, corpus):
    page = (repository / "docs/tflite-cxx-api.md").read_text()
    program = re.search(r"^```cpp\n(.*?)^```", page, re.M | re.S)[1]
    (shell.folder / "label.cc").write_text(program)
    (shell.folder / "at_litert_paths.cc").write_text(program.replace("tensorflow/lite/", "tflite/"))
    shell("c++ -Wall -Wextra -Werror label.cc $(pkg-config --cflags --libs midge-tflite) -o label")
    (shell.folder / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.21)\nproject(app C CXX)\nfind_package(midge REQUIRED)\n"
        "add_executable(label at_litert_paths.cc)\n"
        "target_link_libraries(label PRIVATE midge::tensorflowlite_c)\n"
    )
    shell("cmake -B build -G Ninja && cmake --build build")
    photo = Image.open(corpus / "inputs/parrot.jpg").resize((224, 224), Image.Resampling.BILINEAR)
    (shell.folder / "parrot.rgb").write_bytes(photo.tobytes())
    model, labels = "models/mobilenet_v2_224_uint8.tflite", "inputs/imagenet_labels.txt"
    for label in "./label", "build/label":
        assert shell(f"{label} '{corpus}/{model}' '{corpus}/{labels}' parrot.rgb") == "macaw\n"


@pytest.mark.usefixtures("deb")
def test_the_manuals_compiled_model(shell, repository):
    page = (repository / "docs/compiled-model.md").read_text()
    (shell.folder / "app.c").write_text(re.search(r"^```c\n(.*?)^```", page, re.M | re.S)[1])
    shell("cc -Wall -Werror app.c $(pkg-config --cflags --libs midge-litert) -o app")
    assert shell(f"./app {MODEL}") == "10 bytes of output\n"


@pytest.mark.usefixtures("deb")
def test_the_man_page_and_completion_have_every_option(shell):
    def complete(*words):
        return shell(
            "source root/usr/share/bash-completion/completions/midge; complete -p midge >&2; "
            f"COMP_WORDS=(midge {' '.join(map(repr, words))}); COMP_CWORD={len(words)}; set +e; "
            '_midge midge "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[*]}"'
        ).split()

    page = shell("MANWIDTH=80 man --warnings -M root/usr/share/man midge 2>warnings")
    assert shell("cat warnings") == ""
    for command in ["run", "evaluate", "info", "bench", "report", "compare", "compile"]:
        options = re.findall(r"^ +(?:-., )?(--\S+)", shell(f"midge {command} --help"), re.MULTILINE)
        section = re.search(rf"^   midge {command} MODEL.*?--help", page, re.MULTILINE | re.DOTALL)
        assert set(options[: options.index("--help")]) <= set(section[0].split())
        assert set(options) <= set(page.split())
        assert complete(command, "-") == options
    assert complete("comp") == ["compare", "compile"]
    assert complete("info", "--target", "cortex-m5") == ["cortex-m55"]
    assert complete("run", "") == []


def test_fetch_content_and_a_static_library_that_has_been_moved(shell, repository):
    check_cmake_project(
        shell,
        "fetcher",
        "set(MIDGE_INSTALL ON CACHE BOOL x)\ninclude(FetchContent)\n"
        f'FetchContent_Declare(midge SOURCE_DIR "{repository}")\nFetchContent_MakeAvailable(midge)',
    )
    shell("cmake --install fetcher/build --prefix first && mv first moved && rm -r fetcher")
    assert list(shell.folder.glob("moved/lib*/**/libmidge.a"))
    check_library(shell, shell.folder / "moved")


def test_pip_from_a_git_url(shell, repository, corpus):
    """A new repository has the files as they are now, committed or not."""
    shutil.copytree(
        repository, shell.folder / "clone", ignore=shutil.ignore_patterns("build", ".git")
    )
    shell(
        "git init && git add . && git -c user.name=test -c user.email= commit -m All",
        shell.folder / "clone",
    )
    shell.use_new_python()
    shell("pip install git+file://$PWD/clone")
    shell.check_python(corpus)
