"""Traces any flax.nnx.Module, by way of the operations that JAX records for it."""

from functools import cache, partial
from typing import Any

import jax
import numpy as np
from flax import nnx
from jax.ad_checkpoint import checkpoint_name
from jax.extend import core

from cnn_explorable.networks import layers
from cnn_explorable.networks.importing.description import (
    Affine,
    Description,
    Ending,
    Step,
    ZeroPad,
    arithmetic,
    batch_norm,
    convolution,
    dense,
    global_pooling,
    permute,
    pooling,
    reshape,
)
from cnn_explorable.networks.importing.graphs import Node, steps_of

_AS_IN_FLAX = ((0, 3, 1, 2), (3, 2, 0, 1), (0, 3, 1, 2))  # the axes of a convolution


class FlaxModel:
    channels_first = False

    def __init__(self, model: nnx.Module) -> None:
        self._model: Any = nnx.clone(model)
        self._model.eval()

    def __call__(self, images: np.ndarray) -> np.ndarray:
        return np.asarray(jax.jit(lambda images: self._model(images))(images))

    def describe(self, images: np.ndarray) -> Description:
        model, self._modules = nnx.clone(self._model), {}
        for path, module in list(nnx.iter_graph(model)):
            if path and isinstance(module, nnx.Module) and not isinstance(module, nnx.Sequential):
                title = f"{'.'.join(map(str, path))} ({type(module).__name__})"
                self._modules[title] = module
                vars(module)["traced_as"] = title
                object.__setattr__(module, "__class__", _named(type(module)))
        with jax.disable_jit():  # so that no operation hides within another
            self._traced = jax.make_jaxpr(lambda images: model(images))(images)
        graph, nodes = self._traced.jaxpr, []
        varying, self._fixed = set(graph.invars), []
        for equation in graph.eqns:
            reads: Any = [v for v in equation.invars if isinstance(v, core.Var) and v in varying]
            if not reads:
                self._fixed.append(equation)
                continue
            varying.update(equation.outvars)
            name = str(equation.source_info.name_stack).split("/")[-1] or equation.primitive.name
            nodes += [Node(name, reads, v, reads[0].aval.shape, equation) for v in equation.outvars]
        self._nodes, self._images = nodes, images
        return Description(
            images.shape[1:], steps_of(nodes, graph.outvars[0], self._read, self._run)
        )

    def _evaluate(self, source: Any, equations: list[Any], result: Any, values: Any) -> np.ndarray:
        part = self._traced.jaxpr.replace(invars=[source], eqns=equations, outvars=[result])
        return np.asarray(core.jaxpr_as_fun(core.ClosedJaxpr(part, self._traced.consts))(values)[0])

    def _run(self, nodes: list[Node], probe: np.ndarray) -> np.ndarray:
        equations = [*self._fixed, *(node.operation for node in nodes)]
        return self._evaluate(nodes[0].reads[0], equations, nodes[-1].writes, probe)

    def _constant(self, value: Any) -> np.ndarray:
        return self._evaluate(self._traced.jaxpr.invars[0], self._fixed, value, self._images)

    def _read(self, node: Node) -> list[Step] | None:
        equation, step = node.operation, partial(Step, node.name)
        options, shape = equation.params, equation.outvars[0].aval.shape
        others = [self._constant(v) for v in equation.invars if v is not node.reads[0]]
        is_first = equation.invars[0] is node.reads[0]
        match kind := equation.primitive.name:
            case "name" if options["name"] in self._modules:
                return [step(*_layer(self._modules[options["name"]]))]
            case "conv_general_dilated" if is_first and options["dimension_numbers"] == _AS_IN_FLAX:
                dilation = max(*options["rhs_dilation"], *options["lhs_dilation"])
                window: Any = (
                    options["window_strides"],
                    options["padding"],
                    dilation,
                    options["feature_group_count"],
                )
                return [step(*convolution(others[0], None, *window))]
            case "dot_general" if is_first and others[0].ndim == 2:
                (_, (axis,)), _ = options["dimension_numbers"]
                return [step(*dense(others[0].T if axis else others[0], None))]
            case "reduce_window_max" | "reduce_window_sum":
                window = [
                    options[k][1:3] for k in ("window_dimensions", "window_strides", "padding")
                ]
                if kind == "reduce_window_max":
                    return [step(pooling(layers.MaxPool, *window))]
                counted = not any(node.writes in n.reads and self._by_place(n) for n in self._nodes)
                pool = step(pooling(layers.AvgPool, *window, count_padding=counted))
                return [pool, step(Affine(np.prod(window[0]) if counted else 1))]
            case "div" if self._by_place(node):
                return []
            case "reduce_max":
                return global_pooling(node.name, layers.GlobalMaxPool(), options["axes"], False)
            case "reduce_sum":
                mean = global_pooling(node.name, layers.GlobalAvgPool(), options["axes"], False)
                return [*mean, step(Affine(np.prod(node.shape) / np.prod(shape)))]
            case "add" | "sub" | "mul" | "div":
                return [step(arithmetic(kind, others[0], not is_first))]
            case "reshape" | "squeeze" | "broadcast_in_dim" if np.prod(shape) == np.prod(
                node.shape
            ):
                return [step(reshape(shape[1:]))]
            case "transpose":
                return [step(permute(options["permutation"]))]
            case "pad" if not others[0]:
                return [step(ZeroPad([margins[:2] for margins in options["padding_config"][1:]]))]
            case "log" | "argmax":
                return [step(Ending(kind))]
        return None

    def _by_place(self, node: Node) -> bool:
        """Whether it divides a window's sum by a count that leaves the padding out."""
        sums = (n.writes for n in self._nodes if n.operation.primitive.name == "reduce_window_sum")
        if node.operation.primitive.name != "div" or list(node.reads) != [node.operation.invars[0]]:
            return False
        return node.reads[0] in set(sums) and bool(np.ptp(self._constant(node.operation.invars[1])))


@cache
def _named(kind: Any) -> type:
    """A subclass whose operations carry its name. Batch norm and dropout leave only the name."""

    def call(module: Any, *arguments: Any, **options: Any) -> Any:
        with jax.named_scope(name := module.traced_as):
            if isinstance(module, nnx.BatchNorm | nnx.Dropout):
                return checkpoint_name(arguments[0], name)
            return kind.__call__(module, *arguments, **options)

    return type(kind.__name__, (kind,), {"__call__": call})


def _layer(module: Any) -> tuple[layers.Layer, dict[str, np.ndarray]]:
    if isinstance(module, nnx.Dropout):
        by_map = {axis % 4 for axis in module.broadcast_dims} == {1, 2}
        return (layers.ChannelDropout if by_map else layers.Dropout)(module.rate), {}
    parts = (module.mean, module.var, module.scale, module.bias)
    mean, variance, scale, bias = (None if part is None else part[...] for part in parts)
    return batch_norm(mean, variance, scale, bias, module.epsilon)
