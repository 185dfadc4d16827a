"""The commands that use a network: `train`, `evaluate` and `read`."""

import argparse
import os
import sys
import time
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import cnn_explorable as cx
from cnn_explorable.files import write_atomically

INTERRUPTED = 130  # what a shell reports for Ctrl-C
_NETWORKS = ("digits", "letters", "letters-deep")
_DATA = ("digits", "letters", "digits-starter", "letters-starter")
_NETWORK_HELP = f"{', '.join(_NETWORKS)}, or a saved .safetensors file"
_COMMON_CUT = 14_800  # the rows of EMNIST Letters' test set, A to S, that many reports use


def add_to(commands: Any) -> None:
    train = commands.add_parser("train", help="train a network from random weights, and save it")
    train.set_defaults(run=_train)
    train.add_argument("network", choices=_NETWORKS)
    train.add_argument("--out", type=Path, metavar="FILE", help="default: NETWORK.safetensors")
    train.add_argument(
        "--recipe", choices=("quick", "reference", "best"), default="quick", help="default: quick"
    )
    train.add_argument("--data", choices=_DATA, help="default: the full set, downloaded if need be")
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
    evaluate.add_argument("--data", choices=_DATA, help="default: the full set with its classes")

    read = commands.add_parser("read", help="read the character in each picture")
    read.set_defaults(run=_read)
    read.add_argument("pictures", nargs="+", metavar="PICTURE")
    read.add_argument("--network", default="digits", help=f"{_NETWORK_HELP} (default: digits)")


def _train(arguments: argparse.Namespace) -> int:
    from cnn_explorable.networks.architectures import ARCHITECTURES
    from cnn_explorable.training import train

    out = (arguments.out or Path(f"{arguments.network}.safetensors")).expanduser()
    for path in filter(None, (out, arguments.curves)):  # now, and not after an hour of training
        if path.is_dir() or not os.access(path.parent, os.W_OK):
            raise cx.InputError(f"{path} cannot be written. Name a file in a folder that exists.")
        if path.exists() and not arguments.force:
            raise cx.InputError(f"{path} exists. Choose another name, or add --force.")
    recipe = replace(cx.recipe(arguments.network, arguments.recipe), seed=arguments.seed)
    if arguments.epochs is not None:
        recipe = replace(recipe, epochs=arguments.epochs)
    network = ARCHITECTURES[arguments.network](seed=arguments.seed)
    data = _data_for(network, arguments.data)

    began = time.perf_counter()
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # printed below
        result = cx.train(
            network,
            data.train,
            recipe,
            validation=data.validation if arguments.curves else None,
            checkpoint=arguments.checkpoint,
        )
    print(f"Trained for {time.perf_counter() - began:.1f} s with {recipe}")
    result.network.save(out, half=arguments.half)
    if arguments.curves:
        write_atomically(arguments.curves, result.history.to_csv().encode())
    print(f"Saved {out}")
    if result.problem:
        print(f"cnn-explorable: {result.problem}", file=sys.stderr)
        return INTERRUPTED if result.problem == train.INTERRUPTED else 1
    _report(cx.load_network(out), data)
    return 0


def _evaluate(arguments: argparse.Namespace) -> None:
    network = _open(arguments.network)
    _report(network, _data_for(network, arguments.data))


def _read(arguments: argparse.Namespace) -> int:
    network, failures = _open(arguments.network), 0
    for picture in arguments.pictures:
        try:
            reading = network.read(picture)
            print(f"{picture}\t{reading.label}\t{reading.confidence:.1%}")
        except cx.InputError as error:
            print(f"cnn-explorable: {picture}: {error}", file=sys.stderr)
            failures += 1
    return min(failures, 1)


def _open(name: str) -> "cx.Network":
    return cx.pretrained(name) if name in _NETWORKS else cx.load_network(name)


def _data_for(network: "cx.Network", name: str | None) -> "cx.Dataset":
    from cnn_explorable.data.official import official_name

    if (name := name or official_name(network.classes)) is None:
        raise cx.InputError(
            "No built-in data set has this network's classes. Evaluate it in Python."
        )
    return cx.load_dataset(name)


def _report(network: "cx.Network", data: "cx.Dataset") -> None:
    splits = {"validation": data.validation, "test": data.test}
    if data.name == "letters":
        splits["test, first rows (A to S)"] = data.test[:_COMMON_CUT]
    for split, examples in splits.items():
        evaluation = network.evaluate(examples)
        print(
            f"{data.title} {split}: {evaluation.accuracy:.2%} of {len(examples):,} images; "
            f"calibration error {evaluation.calibration_error:.2%}"
        )
