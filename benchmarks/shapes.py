"""The networks that are timed, in words from which every framework can build them.

c32k3   a convolution of 32 filters of 3×3; then s2 for a stride, and = for same padding
p2, a2  max and average pooling; p3s2 overlaps; g is global average pooling
n, r    batch norm and ReLU          o25  dropout of 25%
f, d10  flatten, and a dense layer
"""

import re
from typing import NamedTuple

import numpy as np


class Layer(NamedTuple):
    kind: str
    count: int  # filters, neurons, a block's side, or a percentage
    size: int
    stride: int
    padding: int


class Shape(NamedTuple):
    words: str
    side: int = 28
    channels: int = 1

    @property
    def layers(self) -> list[Layer]:
        found = re.findall(r"(?:^| )(\w)(\d*)(?:k(\d))?(?:s(\d))?(=?)", self.words)
        return [
            Layer(
                kind, int(count or 0), int(size or 0), int(step or 0), int(size) // 2 if same else 0
            )
            for kind, count, size, step, same in found
        ]


OURS = {
    "digits": Shape("c20k5 r p2 c40k5 r p2 f d100 r d10"),
    "letters": Shape("c32k3 r p2 f n d512 r d128 r d26"),
}
TAUGHT = {
    "batch norm": Shape("c32k3= n r p2 c64k3= n r p2 f d128 r d10"),
    "PyTorch's example": Shape("c32k3 r c64k3 r p2 f d128 r d10"),
    "four in colour": Shape("c32k3= r c32k3= r p2 c64k3= r c64k3= r p2 f d128 r d10", 32, 3),
}
# As people have published them
PUBLISHED = {
    "three, no last pooling": Shape("c32k3 r p2 c64k3 r p2 c64k3 r f d64 r d10"),
    "Keras's example": Shape("c32k3 r p2 c64k3 r p2 f o50 d10"),
    "the same, with dense 128": Shape("c32k3 r p2 c64k3 r p2 f d128 r o30 d10"),
    "LeNet-like, 32×32": Shape(
        "c32k5 r c32k5 r p2 c64k3 r c64k3 r p2 f d256 r d128 r d84 r d10", 32
    ),
    "one convolution": Shape("c16k3 r f d10"),
    "ONNX's MNIST": Shape("c8k5= r p2 c16k5= r p3 f d10"),
    "capitals": Shape("c32k3 r p2 c64k3= r p2 c128k3 r p2 f d64 r d128 r d26"),
    "62 classes": Shape("c32k3 r p2 c64k3 r p2 c64k3 r f d128 r d62"),
    "CIFAR-10": Shape("c32k3= r p2 c64k3= r p2 c64k3= r p2 f d128 r o50 d10", 32, 3),
    "Tiny VGG": Shape("c10k3 r c10k3 r p2 c10k3 r c10k3 r p2 f d10", 64, 3),
}


def random_shape(seed: int) -> tuple[Shape, int]:
    """A network such as a student might build, and a batch size."""
    rng = np.random.default_rng(seed)

    def one_of(*choices):
        return choices[rng.integers(len(choices))]

    start, channels = one_of((28, 1), (28, 1), (32, 3))
    side, filters, words = start, one_of(8, 12, 16, 24, 32), []
    norm, dropout = ["n"] * one_of(0, 1), ["o25"] * one_of(0, 1)
    for _ in range(one_of(1, 2, 2, 3)):
        for _ in range(one_of(1, 1, 2)):
            size, stride, same = (
                one_of(3, 3, 3, 5),
                one_of(1, 1, 1, 1, 1, 2),
                one_of(0, 1) or side < 9,
            )
            words += [f"c{filters}k{size}s{stride}{'=' * same}", *norm, "r"]
            side = (side - (1 if same else size)) // stride + 1
        if side > 3:
            pool = one_of("p2", "p2", "p2", "p2", "a2", "p3s2")
            words, side = [*words, pool], (side - int(pool[1])) // 2 + 1
        words, filters = words + dropout * one_of(0, 1), 2 * filters
    head = one_of(["f"], ["f", "d64", "r"], ["f", "d128", *norm, "r"], ["g", "f"])
    return Shape(" ".join([*words, *head, *dropout, "d10"]), start, channels), one_of(
        25, 32, 50, 63, 64, 100, 127
    )


def random_examples(count: int, shape: Shape) -> tuple[np.ndarray, np.ndarray]:
    """Noise, which in grey has as much blank paper as handwriting has."""
    rng = np.random.default_rng(0)
    images = rng.integers(0, 256, (count, shape.side, shape.side, shape.channels), np.uint8)
    if shape.channels == 1:
        images *= rng.random(images.shape, np.float32) < 0.25
    return images, rng.integers(0, shape.layers[-1].count, count)
