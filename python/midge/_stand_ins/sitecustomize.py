"""Python imports this as it starts. It watches the imports that a stand-in package cannot serve.

It imports neither Midge nor TensorFlow, so a program that uses neither starts as quickly as ever.
"""

import importlib.machinery
import importlib.util
import os
import sys
from collections.abc import Sequence
from types import ModuleType

# Modules with a copy of LiteRT linked in.
_WITH_OWN_RUNTIME = {
    "ai_edge_litert._pywrap_litert_compiled_model_wrapper",
    "ai_edge_litert._pywrap_litert_interpreter_wrapper",
    "ai_edge_litert._pywrap_tensorflow_interpreter_wrapper",
    "mediapipe",
    "pycoral.pybind",
    "tflite_micro",
    "tflite_runtime._pywrap_tensorflow_interpreter_wrapper",
    "tflite_support.task",
}

# What Midge replaces in `tf.lite`. The converter has imported the originals, and keeps them.
_TENSORFLOW_NAMES = (
    *("Delegate", "Interpreter", "InterpreterWithCustomOps", "OpResolverType"),
    *("SignatureRunner", "load_delegate"),
)


def _serve_tensorflow(tensorflow: ModuleType) -> None:
    import midge

    modules = [
        module
        for name, module in list(sys.modules.items())
        if name.startswith("tensorflow.")
        and (
            name == "tensorflow.lite.python.interpreter"
            or (name.endswith((".lite", ".lite.experimental")) and ".python." not in name)
        )
    ]
    lite = getattr(tensorflow, "lite", None)
    for module in *modules, lite, getattr(lite, "experimental", None):
        for name in _TENSORFLOW_NAMES:
            if hasattr(module, name):
                setattr(module, name, getattr(midge, name))


class _Watcher:
    """A finder of modules, which finds only TensorFlow."""

    def __init__(self) -> None:
        self._has_warned = False

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if name != "tensorflow" and name not in _WITH_OWN_RUNTIME:
            return None
        others = (finder for finder in sys.meta_path if finder is not self)
        spec = next(filter(None, (other.find_spec(name, path, target) for other in others)), None)
        if spec is None or spec.loader is None:
            return spec
        execute = spec.loader.exec_module

        def execute_and_react(module: ModuleType) -> None:
            execute(module)
            if module.__name__ == "tensorflow":
                _serve_tensorflow(sys.modules[name])
            elif module.__name__ == name and not self._has_warned:
                self._has_warned = True
                message = f"midge: {name} has its own runtime, so its models do not run on Midge"
                print(message, file=sys.stderr)

        spec.loader.exec_module = execute_and_react  # type: ignore[method-assign]
        return spec


def _run_hidden_module() -> None:
    """Run the `sitecustomize` that Python would have found without this one."""
    here = os.path.dirname(__file__)  # noqa: PTH120 - pathlib is slow to import.
    rest = [entry for entry in sys.path if entry != here]
    spec = importlib.machinery.PathFinder.find_spec(__name__, rest)
    if spec and spec.loader:
        sys.modules[__name__] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[__name__])


sys.meta_path.insert(0, _Watcher())
_run_hidden_module()
