"""Training in one call."""

from tqdm import tqdm

from ..data.examples import Examples
from ..networks.network import Network
from .recipes import Recipe
from .run import Run, Snapshot


def train(
    network: Network,
    examples: Examples,
    recipe: Recipe,
    *,
    validation: Examples | None = None,
    progress: bool = True,
) -> Snapshot:
    run = Run(network, examples, recipe, validation)
    with tqdm(total=run.feed.total_steps, unit="step", disable=not progress) as bar:
        for _ in run:
            bar.update(run.step - bar.n)
    return run.snapshot
