"""Usage: from_torch.py FOLDER. Converts models with seeded random weights."""

import sys

import litert_torch
import torch
from torch import nn


class Residual(nn.Sequential):
    def forward(self, x):
        return x + super().forward(x)


def convolution(inputs, outputs, size, activation, **options):
    layer = nn.Conv2d(inputs, outputs, size, padding=size // 2, **options)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs, momentum=1.0), activation)


def cnn():
    model = nn.Sequential(
        convolution(3, 32, 7, nn.ReLU(), stride=2),
        nn.MaxPool2d(3, 2, padding=1),
        Residual(convolution(32, 32, 3, nn.ReLU()), convolution(32, 32, 3, nn.Identity())),
        convolution(32, 64, 3, nn.SiLU(), stride=2, groups=4),
        Residual(
            convolution(64, 192, 1, nn.Hardswish()),
            convolution(192, 192, 5, nn.ReLU6(), groups=192),
            convolution(192, 64, 1, nn.Identity()),
        ),
        nn.Upsample(scale_factor=2, mode="bilinear"),
        nn.GroupNorm(8, 64),
        nn.AvgPool2d(2),
        nn.AdaptiveAvgPool2d(1),
        nn.Flatten(),
        nn.Linear(64, 10),
    )
    return model, torch.randn(1, 3, 128, 128)


class Transformer(nn.Module):
    """Encodes the tokens, and then decodes them under a causal mask."""

    def __init__(self, words, length, width):
        super().__init__()
        self.embedding = nn.Embedding(words, width)
        self.positions = nn.Parameter(torch.randn(length, width))
        self.layers = nn.Transformer(width, 4, 2, 2, 2 * width, activation="gelu", batch_first=True)
        self.head = nn.Linear(width, words)
        self.register_buffer("mask", nn.Transformer.generate_square_subsequent_mask(length))

    def forward(self, tokens):
        x = self.embedding(tokens) + self.positions
        return self.head(self.layers(x, x, tgt_mask=self.mask, tgt_is_causal=True))


def transformer():
    return Transformer(words=100, length=32, width=64), torch.randint(100, (1, 32))


if __name__ == "__main__":
    for build in (cnn, transformer):
        torch.manual_seed(0)
        model, sample = build()
        model(sample)  # In training mode, this gives batch normalisation its statistics.
        converted = litert_torch.convert(model.eval(), (sample,))
        converted.export(f"{sys.argv[1]}/torch_{build.__name__}_float.tflite")
