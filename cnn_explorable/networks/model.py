"""The Flax model of a list of stages."""

from collections.abc import Callable, Mapping

import jax
from flax import nnx
from jax import Array

from cnn_explorable.ink.framing import DIGIT_FRAMING, Framing
from cnn_explorable.networks.layers import Arrays, SoftmaxLayer
from cnn_explorable.networks.stages import Stage


class Model(nnx.Module):
    """Has one attribute for each layer: `model.conv1` is an `nnx.Conv`.

    It is cheap to build inside a jitted function, so weights travel as plain dictionaries and
    networks of the same shape share compiled code. It starts in evaluation mode.
    """

    def __init__(
        self,
        stages: tuple[Stage, ...],
        weights: Mapping[str, Arrays],
        seed: int | Array = 0,
        framing: Framing = DIGIT_FRAMING,
    ) -> None:
        rngs = nnx.Rngs(jax.random.key(seed))  # for dropout
        listed = [stage for stage in stages if not isinstance(stage.layer, SoftmaxLayer)]
        for stage in listed:
            setattr(self, stage.name, stage.layer.module(weights.get(stage.name, {}), rngs))
        self.names = tuple(stage.name for stage in listed)
        self.framing, self.input_shape = framing, stages[0].input_shape  # for a Network made of it
        self.eval()

    @property
    def layers(self) -> list[Callable[..., Array]]:
        return [getattr(self, name) for name in self.names]

    def __call__(self, images: Array, counted: Array | None = None) -> Array:
        """The (batch, classes) scores before softmax, for a batch of images of 0..1.

        In training, batch norm measures only the images that are `counted`.
        """
        return self.outputs(images, counted)[-1]

    def outputs(self, images: Array, counted: Array | None = None) -> list[Array]:
        """Every layer's output, in order."""
        values = images if images.ndim == 4 else images[..., None]
        outputs = []
        for layer in self.layers:
            if isinstance(layer, nnx.BatchNorm) and counted is not None:
                values = layer(values, mask=counted.reshape(-1, *[1] * (values.ndim - 1)))
            else:
                values = layer(values)
            outputs.append(values)
        return outputs

    def statistics(self) -> dict[str, dict[str, Array]]:
        """Each batch norm's running mean and variance."""
        return {
            name: {"mean": layer.mean[...], "var": layer.var[...]}
            for name, layer in zip(self.names, self.layers, strict=True)
            if isinstance(layer, nnx.BatchNorm)
        }
