"""How a Trainer's weights came to be: names for its runs, and the Python that repeats them."""

from dataclasses import replace

from cnn_explorable.data.examples import Dataset
from cnn_explorable.data.official import OFFICIAL_SETS
from cnn_explorable.networks.editing import network_code
from cnn_explorable.networks.network import Network
from cnn_explorable.training.recipes import Recipe
from cnn_explorable.training.run import Run


def run_name(number: int, labels: dict[str, str], first: dict[str, str], continued: bool) -> str:
    """The first run is named by its optimiser and rate; others by how they differ from it."""
    differences = [f"{name} {value}" for name, value in labels.items() if value != first[name]]
    if number == 1:
        differences = [labels["optimiser"], f"rate {labels['rate']}"]
    if continued:
        differences.append("continued")
    return f"{number}: " + (", ".join(differences) or "same as 1")


def recipe_so_far(run: Run, steps: int) -> Recipe:
    """The recipe that ends where `run` is after `steps`."""
    if steps == run.batches.total_steps:
        return run.recipe
    changes = tuple(change for change in run.recipe.rate_changes if change[0] < steps)
    return replace(run.recipe, steps=steps, rate_changes=changes)


def python_for(start: Network, data: Dataset, recipes: list[Recipe]) -> str:
    built_in = data.name.removesuffix("-starter") in OFFICIAL_SETS
    lines = [
        "import cnn_explorable as cx",
        f'data = cx.load_dataset("{data.name}")' if built_in else "# data: the Trainer's data set",
        "# network: the one that the Trainer was given, or that you uploaded"
        if start.seed is None
        else network_code(start.layers, "data.train.classes", start.seed),
    ]
    for recipe in recipes:
        lines += [
            f"recipe = cx.{recipe!r}",
            "network = cx.train(network, data.train, recipe).network",
        ]
    return "\n".join(lines)
