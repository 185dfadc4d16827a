"""Which built-in data set a network belongs to, if any."""

from typing import Any

from cnn_explorable.data.catalogue import local_dataset
from cnn_explorable.data.examples import Dataset, Examples
from cnn_explorable.data.official import OFFICIAL_SETS, OfficialSet, official_name
from cnn_explorable.data.resizing import in_shape
from cnn_explorable.data.starters import STARTERS, read_starter
from cnn_explorable.ink.framing import DIGIT_FRAMING
from cnn_explorable.networks.network import Network

NO_DATA = "This network does not belong to a built-in data set. Give one as data=."


def built_in_set(network: Network) -> str | None:
    """The set with the network's classes, unless there is a sign of other data.

    Class names alone prove nothing: any ten classes may be called 0 to 9.
    """
    if (name := official_name(network.classes)) is None:
        return None
    official = OFFICIAL_SETS[name]
    if not network.training:  # a network that was given no framing has the digits'
        was_tried = bool(network.finding) and not network.reads_photographs
        return name if was_tried or network.framing in (official.framing, DIGIT_FRAMING) else None
    return name if _trained_on(official, network) else None


def data_for(network: Network, given: Dataset | Examples | None) -> Dataset | Examples | None:
    """`given` if it has the network's classes, or else the network's built-in set."""
    if given is None or given.classes != network.classes:
        name = built_in_set(network)
        given = local_dataset(name) if name else None
    return fitted(given, network)


def fitted(data: Any, network: Network) -> Any:
    """A Dataset, Examples or None, in the shape that the network takes."""
    return in_shape(data, network.input_shape, network.framing)


def _trained_on(official: OfficialSet, network: Network) -> bool:
    """In its latest run. Where a file does not name the data, the number of examples tells."""
    run: dict[str, Any] = network.training[-1]
    if "data" in run:
        return run["data"] == official.name
    recipe = run.get("recipe", {})
    generated = recipe.get("generated_per_class", 0) * len(official.classes)
    full = official.files[0].shape[0] - official.validation_size
    sizes = (full, len(read_starter(STARTERS[f"{official.name}-starter"]).train))
    counts = [min(size, recipe.get("examples") or size) + generated for size in sizes]
    return network.framing == official.framing and run.get("examples") in counts
