"""The line that says what the weights on show are, and how good."""

from cnn_explorable.training.timeline import Moment
from cnn_explorable.widgets.trainer.background_run import BackgroundRun
from cnn_explorable.widgets.trainer.kept_run import KeptRun


def status_words(run: KeptRun, moment: Moment, going: BackgroundRun | None, images: int) -> str:
    """`going` is the run under way, if it is this one. `images` is how many Start would use."""
    step = f"step {moment.step:,} of {run.total_steps:,}"
    if run.recipe is None:
        stage = f"Ready to learn from {images:,} images"
    elif moment.step < run.steps and not (going and going.status == "running"):
        stage = f"Run {run.number} at {step}, where Start would go on"
    elif going is None:
        stage = f"{'Finished' if run.steps == run.total_steps else 'Stopped'}: {step}"
    elif going.status == "paused":
        stage = f"Paused: {step}"
    elif not moment.step:
        stage = "Preparing the first step"
    elif left := going.pace.seconds_left(moment.step, run.total_steps):
        stage = f"Training: {step}, about {_duration(left)} left"
    else:
        stage = f"Training: {step}"
    measured = f"{len(run.validation):,} validation images of {run.data.title}"
    return f"{stage}. {run.score(moment).accuracy:.1%} right on {measured}."


def _duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 100 else f"{seconds / 60:.0f} min"
