"""Usage: with_tensorflow.py RESULT. Converts a Keras model, and runs it in tf.lite's usual ways."""

import json
import sys
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf
from tensorflow.lite.python.interpreter import Interpreter

keras.utils.set_random_seed(1)
images = np.random.default_rng(1).random((4, 12, 12, 3), np.float32)
model = keras.Sequential(
    [
        keras.Input(images.shape[1:], name="image"),
        keras.layers.Conv2D(8, 3, activation="relu"),
        keras.layers.Flatten(),
        keras.layers.Dense(5),
    ]
)


def samples():
    return ([image[None]] for image in images)


def convert(*, quantizes):
    converter = tf.lite.TFLiteConverter.from_keras_model(model)
    if quantizes:
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        converter.representative_dataset = samples
    return converter


def predict(interpreter):
    index = interpreter.get_input_details()[0]["index"]
    interpreter.resize_tensor_input(index, images.shape)
    interpreter.allocate_tensors()
    interpreter.set_tensor(index, tf.constant(images))
    interpreter.invoke()
    return interpreter.get_tensor(interpreter.get_output_details()[0]["index"]).tolist()


floats, integers = (convert(quantizes=quantizes).convert() for quantizes in (False, True))
reference = tf.lite.experimental.OpResolverType.BUILTIN_REF
interpreters = {
    "float": tf.lite.Interpreter(model_content=floats),
    "version 1": tf.compat.v1.lite.Interpreter(model_content=floats),
    "private path": Interpreter(model_content=floats, num_threads=2),
    "int8": tf.lite.Interpreter(model_content=integers, experimental_op_resolver_type=reference),
}
outputs = {name: predict(interpreter) for name, interpreter in interpreters.items()}
(by_signature,) = interpreters["float"].get_signature_runner()(image=tf.constant(images)).values()

debugger = tf.lite.experimental.QuantizationDebugger(
    converter=convert(quantizes=True), debug_dataset=samples
)
debugger.run()

found = {
    "runtime": " ".join({type(interpreter).__module__ for interpreter in interpreters.values()}),
    "keras": model(images).numpy().tolist(),
    "outputs": outputs | {"signature": by_signature.tolist()},
    "layers": {name: float(row["stddev"]) for name, row in debugger.layer_statistics.items()},
}
Path(sys.argv[1]).write_text(json.dumps(found))
