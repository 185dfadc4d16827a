"""The commands that use a network: `train`, `evaluate` and `read`."""

import argparse
import itertools
import os
import sys
import time
import warnings
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import cnn_explorable as cx
from cnn_explorable.files import is_read_only, write_atomically

INTERRUPTED = 130  # what a shell reports for Ctrl-C
_NETWORKS = ("digits", "letters", "letters-deep")
_DATA_HELP = (
    "digits, letters, digits-starter, letters-starter, a folder or a zip of images, a CSV, "
    "Parquet, NumPy or IDX file, or a tensorflow-datasets name"
)
_NETWORK_HELP = f"{', '.join(_NETWORKS)}, or a .safetensors, .onnx, .keras, .h5 or model.json file"
_COMMON_CUT = 14_800  # the rows of EMNIST Letters' test set, A to S, that many reports use


def add_to(commands: Any) -> None:
    train = commands.add_parser("train", help="train a network from random weights, and save it")
    train.set_defaults(run=_train)
    train.add_argument("network", choices=_NETWORKS)
    train.add_argument("--out", type=Path, metavar="FILE", help="default: NETWORK.safetensors")
    train.add_argument(
        "--recipe", choices=("quick", "reference", "best"), default="quick", help="default: quick"
    )
    _add_data(train, "the full set, downloaded if need be")
    train.add_argument(
        "--shape", type=int, nargs=3, metavar="N", help="of each image, as in 32 32 3"
    )
    train.add_argument("--epochs", type=float, help="in place of the recipe's")
    train.add_argument("--seed", type=int, default=0, help="for the weights and the order")
    train.add_argument("--checkpoint", metavar="FILE", help="save the run here, and resume from it")
    train.add_argument(
        "--curves", type=Path, metavar="FILE", help="write each epoch's figures as CSV"
    )
    train.add_argument("--half", action="store_true", help="save 16-bit weights, at half the size")
    train.add_argument("--force", action="store_true", help="replace files that exist")

    evaluate = commands.add_parser("evaluate", help="score a network on validation and test images")
    evaluate.set_defaults(run=_evaluate)
    evaluate.add_argument("network", help=_NETWORK_HELP)
    _add_data(evaluate, "the full built-in set that it belongs to")
    _add_scaling(evaluate)

    read = commands.add_parser("read", help="read the character in each picture")
    read.set_defaults(run=_read)
    read.add_argument("pictures", nargs="+", metavar="PICTURE")
    read.add_argument("--line", action="store_true", help="read lines of separate characters")
    read.add_argument("--network", default="digits", help=f"{_NETWORK_HELP} (default: digits)")
    add_model_options(read)


def add_model_options(command: argparse.ArgumentParser) -> None:
    """For what a model from elsewhere does not say of itself."""
    _add_scaling(command)
    command.add_argument("--classes", nargs="+", metavar="NAME", help="for its outputs, in order")
    command.add_argument("--data", help="labelled images to work out its scaling and classes from")


def _add_scaling(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--scaling",
        type=scaling,
        help="of the pixels that a model was trained on: 0..1, 0..255, or MEAN,DEVIATION",
    )


def scaling(text: str) -> Any:
    """A range, or the means and then the deviations. argparse names this function in its error."""
    if ".." in text:
        return text
    numbers = [float(number) for number in text.strip("()").split(",")]
    return numbers[: len(numbers) // 2], numbers[len(numbers) // 2 :]


def _add_data(command: argparse.ArgumentParser, default: str) -> None:
    command.add_argument("--data", help=f"{_DATA_HELP} (default: {default})")
    command.add_argument("--classes", nargs="+", metavar="NAME", help="for labels 0, 1, 2...")
    command.add_argument(
        "--framing", choices=("writing", "shapes", "scenes"), help="what your pictures show"
    )
    command.add_argument(
        "--transpose", action=argparse.BooleanOptionalAction, help="swap your rows and columns"
    )
    command.add_argument("--skip-unreadable", action="store_true", help="name them, and go on")


def _train(arguments: argparse.Namespace) -> int:
    from cnn_explorable.networks.architectures import ARCHITECTURES
    from cnn_explorable.networks.editing import with_classes
    from cnn_explorable.training import train
    from cnn_explorable.training.recipes import with_enough_epochs

    out = (arguments.out or Path(f"{arguments.network}.safetensors")).expanduser()
    curves = arguments.curves and arguments.curves.expanduser()
    _check_files(out, curves, arguments)  # now, and not after an hour of training
    recipe = replace(cx.recipe(arguments.network, arguments.recipe), seed=arguments.seed)
    network = ARCHITECTURES[arguments.network](seed=arguments.seed)
    data = _data_for(network, arguments, shape=arguments.shape)
    if (classes := data.classes) != network.classes or data.input_shape != network.input_shape:
        layers = with_classes(network.layers, len(classes), len(network.classes))
        network = cx.Network(layers, classes, input_shape=data.input_shape, seed=arguments.seed)
    if not _is_built_in(data.name):
        print(data)
        recipe = replace(with_enough_epochs(recipe, len(data.train)), generated_per_class=0)
    if arguments.epochs is not None:
        recipe = replace(recipe, epochs=arguments.epochs)

    began = time.perf_counter()
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # printed below
        result = cx.train(
            network,
            data.train,
            recipe,
            validation=data.validation if curves and data.validation else None,
            checkpoint=arguments.checkpoint,
        )
    print(f"Trained for {time.perf_counter() - began:.1f} s with {recipe}")
    if result.problem:  # the files that were named are for a run that succeeds
        out, curves = _unfinished(out), curves and _unfinished(curves)
    if result.problem and arguments.checkpoint:
        print(f"The run so far is in {arguments.checkpoint}. The same command goes on from there.")
    elif len(result.history.loss):
        result.network.save(out, half=arguments.half)
        print(f"Saved {out}")
        if curves:
            write_atomically(curves, result.history.to_csv().encode())
    if result.problem:
        print(f"cnn-explorable: {result.problem}", file=sys.stderr)
        return INTERRUPTED if result.problem == train.INTERRUPTED else 1
    _report(cx.load_network(out), data)
    return 0


def _check_files(out: Path, curves: Path | None, arguments: argparse.Namespace) -> None:
    checkpoint = arguments.checkpoint and Path(arguments.checkpoint).expanduser()
    written = {"--out": out, "--curves": curves, "--checkpoint": checkpoint}
    data = arguments.data and not _is_built_in(arguments.data) and Path(arguments.data)
    named = {option: path for option, path in (written | {"--data": data}).items() if path}
    for (one, path), (other, other_path) in itertools.combinations(named.items(), 2):
        # Many file systems ignore case.
        if len({str(each.expanduser().resolve()).lower() for each in (path, other_path)}) == 1:
            raise cx.InputError(f"{one} and {other} both name {path}. Give each a file of its own.")
    for path in filter(None, written.values()):
        if path.is_dir() or not os.access(path.parent, os.W_OK):
            raise cx.InputError(f"{path} cannot be written. Name a file in a folder that exists.")
        if is_read_only(path):
            raise cx.InputError(f"{path} is read-only. Choose another name.")
        if path.exists() and path is not checkpoint and not arguments.force:
            raise cx.InputError(f"{path} exists. Choose another name, or add --force.")


def _unfinished(path: Path) -> Path:
    """A name beside `path` that is not taken."""
    names = (path.with_stem(f"{path.stem}-unfinished-{number}") for number in itertools.count(1))
    return next(name for name in names if not name.exists())


def _evaluate(arguments: argparse.Namespace) -> None:
    # Without --data, the classes can only be those of the model's outputs.
    classes = None if arguments.data else arguments.classes
    network = open_network(arguments, classes, lambda: _data_for(None, arguments))
    data = _data_for(network, arguments, network.framing, network.input_shape)
    _report(network, data)
    if not _is_built_in(data.name):  # which this network may never have seen
        _score(network, data.train, f"{data.title} training")


def _read(arguments: argparse.Namespace) -> int:
    network, failures = open_network(arguments, arguments.classes), 0
    for picture in arguments.pictures:
        try:
            if arguments.line:
                writing = network.read_line(picture)
                for line, check in zip(writing.lines, writing.checks, strict=True):
                    print(f"{picture}\t{line.text}\t{check}")
                continue
            reading = network.read(picture)
            print(f"{picture}\t{reading.label}\t{reading.confidence:.1%}")
        except cx.InputError as error:
            print(f"cnn-explorable: {picture}: {error}", file=sys.stderr)
            failures += 1
    return min(failures, 1)


def open_network(
    arguments: argparse.Namespace, classes: Any, load_data: Callable[[], "cx.Dataset"] | None = None
) -> "cx.Network":
    """What was worked out about a model from elsewhere is printed as a side note."""
    if (name := arguments.network) in _NETWORKS:
        return cx.pretrained(name)
    data = None
    if arguments.data and not name.endswith(".safetensors"):
        data = load_data() if load_data else cx.load_dataset(arguments.data)
    network = cx.load_network(name, classes, scaling=arguments.scaling, data=data)
    if network.finding:
        print(network.finding, file=sys.stderr)
    return network


def _is_built_in(name: str) -> bool:
    return name.removesuffix("-starter") in ("digits", "letters")


def _data_for(
    network: Any, arguments: argparse.Namespace, framing: Any = None, shape: Any = None
) -> "cx.Dataset":
    from cnn_explorable.networks.default_data import built_in_set, fitted

    if (name := arguments.data or built_in_set(network)) is None:
        raise cx.InputError("This network does not belong to a built-in data set. Give --data.")
    if _is_built_in(name) and framing:  # the network may want a margin
        return fitted(cx.load_dataset(name), network)
    return cx.load_dataset(
        name,
        classes=arguments.classes,
        shape=shape,
        framing=arguments.framing or framing,
        transpose=arguments.transpose,
        skip_unreadable=arguments.skip_unreadable,
    )


def _report(network: "cx.Network", data: "cx.Dataset") -> None:
    splits = {"validation": data.validation, "test": data.test}
    if data.name == "letters":
        splits["test, first rows (A to S)"] = data.test[:_COMMON_CUT]
    for split, examples in splits.items():
        if len(examples):  # classes of one or two images leave none
            _score(network, examples, f"{data.title} {split}")


def _score(network: "cx.Network", examples: "cx.Examples", title: str) -> None:
    """A folder need not hold every class, and its a is a network's A if that has no a."""
    own = {name.casefold(): place for place, name in enumerate(network.classes)}
    own |= {name: place for place, name in enumerate(network.classes)}
    places = [own.get(name, own.get(name.casefold())) for name in examples.classes]
    if None not in places:
        labels: Any = [places[label] for label in examples.labels]
        examples = cx.Examples(examples.images, labels, network.classes)
    evaluation = network.evaluate(examples)
    print(
        f"{title}: {evaluation.accuracy:.2%} of {len(examples):,} images; "
        f"calibration error {evaluation.calibration_error:.2%}"
    )
