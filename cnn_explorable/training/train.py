"""Training in one call."""

import time
import warnings
from dataclasses import replace
from os import PathLike
from pathlib import Path

from tqdm.auto import tqdm

from cnn_explorable.data.examples import Examples
from cnn_explorable.networks.network import Network
from cnn_explorable.training.checkpoints import Checkpoint
from cnn_explorable.training.recipes import Recipe
from cnn_explorable.training.run import Run, Snapshot

CHECKPOINT_SECONDS = 10
INTERRUPTED = "Training was interrupted. The weights so far are kept."


def train(
    network: Network,
    examples: Examples,
    recipe: Recipe,
    *,
    validation: Examples | None = None,
    checkpoint: str | PathLike[str] | None = None,
    progress: bool = True,
) -> Snapshot:
    """Train a copy of `network`, and give it as `.network`, with its curves as `.history`.

    `validation` is scored after each epoch. With a `checkpoint` file, the same call goes on where
    a killed run left off. A run that diverges or is interrupted warns, and says so in `.problem`.
    """
    run = Run(network, examples, recipe, validation)
    saved = None if checkpoint is None else Checkpoint(Path(checkpoint), run)
    first_step, saved_at = run.step, time.monotonic()
    try:
        with tqdm(
            total=run.batches.total_steps, initial=run.step, unit="step", disable=not progress
        ) as bar:
            for snapshot in run:
                bar.set_postfix_str(_figures(snapshot), refresh=False)
                bar.update(run.step - bar.n)
                if saved and time.monotonic() - saved_at > CHECKPOINT_SECONDS:
                    saved.save()
                    saved_at = time.monotonic()
    except KeyboardInterrupt:
        run.snapshot = replace(run.snapshot, problem=INTERRUPTED)
    if saved and run.step > first_step:
        saved.save()
    if run.snapshot.problem:
        warnings.warn(run.snapshot.problem, RuntimeWarning, stacklevel=2)
    return run.snapshot


def _figures(snapshot: Snapshot) -> str:
    history = snapshot.history
    figures = [f"loss {history.loss[-100:].mean():.3f}"] if len(history.loss) else []
    figures += [f"validation {accuracy:.2%}" for accuracy in history.validation_accuracy[-1:]]
    return ", ".join(figures)
