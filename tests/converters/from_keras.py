"""Usage: from_keras.py FOLDER. Converts models with seeded random weights."""

import multiprocessing
import sys
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf
from keras import layers


def efficientnet():
    image = keras.Input((224, 224, 3), batch_size=1)
    # An int8 softmax would round every untrained score to zero.
    return keras.applications.EfficientNetB0(
        weights=None, input_tensor=image, classifier_activation=None
    )


def recurrent(layer, unroll=False):
    return keras.Sequential(
        [
            keras.Input((6 if unroll else 20, 16), batch_size=1),
            layer(64, return_sequences=True, unroll=unroll),
            layers.Bidirectional(layer(32, unroll=unroll)),
            layers.Dense(10),
        ]
    )


def attention():
    tokens = keras.Input((32, 24), batch_size=1)
    x = layers.Dense(64)(tokens)
    for is_causal in (False, True):
        attended = layers.MultiHeadAttention(4, 16)(x, x, use_causal_mask=is_causal)
        x = layers.LayerNormalization()(x + attended)
        x = layers.LayerNormalization()(x + layers.Dense(64)(layers.Dense(128, "gelu")(x)))
    return keras.Model(tokens, layers.Dense(10)(layers.GlobalAveragePooling1D()(x)))


INTEGER_OPERATORS = {
    "int8": tf.lite.OpsSet.TFLITE_BUILTINS_INT8,
    "16x8": tf.lite.OpsSet.EXPERIMENTAL_TFLITE_BUILTINS_ACTIVATIONS_INT16_WEIGHTS_INT8,
}
SCHEMES = ["float", "dynamic", *INTEGER_OPERATORS]
MODELS = {
    "efficientnet": (efficientnet, SCHEMES),
    "attention": (attention, SCHEMES),
    "lstm": (lambda: recurrent(layers.LSTM), SCHEMES),
    "gru": (lambda: recurrent(layers.GRU), SCHEMES),
    "unrolled_lstm": (lambda: recurrent(layers.LSTM, unroll=True), INTEGER_OPERATORS),
    "unrolled_gru": (lambda: recurrent(layers.GRU, unroll=True), INTEGER_OPERATORS),
}


def imitate_training(model, samples, rng):
    """As initialised, biases are zero, and a deep network's signal dies before its output."""
    for weight in model.trainable_weights:
        if weight.name in ("bias", "beta", "gamma"):
            weight.assign_add(rng.normal(0, 0.1, weight.shape).astype(np.float32))
    for layer in model.layers:
        if isinstance(layer, layers.BatchNormalization):
            layer.momentum = 0.0
    model(samples[0], training=True)


def convert(build, scheme, path):
    keras.utils.set_random_seed(0)
    rng = np.random.default_rng(0)
    model = build()
    samples = rng.standard_normal((4, *model.input_shape), np.float32)
    imitate_training(model, samples, rng)

    converter = tf.lite.TFLiteConverter.from_keras_model(model)
    if scheme != "float":
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
    if scheme in INTEGER_OPERATORS:
        # SQUARE, in layer normalisation, has to stay in float.
        operators = [INTEGER_OPERATORS[scheme], tf.lite.OpsSet.TFLITE_BUILTINS]
        converter.target_spec.supported_ops = operators
        converter.representative_dataset = lambda: ([sample] for sample in samples)
    path.write_bytes(converter.convert())


if __name__ == "__main__":
    for name, (build, schemes) in MODELS.items():
        for scheme in schemes:
            path = Path(sys.argv[1], f"keras_{name}_{scheme}.tflite")
            path.unlink(missing_ok=True)
            # The converter crashes on some models. The tests know which files to expect.
            child = multiprocessing.get_context("fork").Process(
                target=convert, args=(build, scheme, path)
            )
            child.start()
            child.join()
            print(f"{path.name}: the converter ended with status {child.exitcode}", flush=True)
