"""Runs a network over a sample of images in a job, and keeps the newest findings."""

from collections.abc import Callable
from typing import NamedTuple

from ..data.examples import Dataset, Examples
from ..explain.filters import Off, Survey, survey
from ..networks.network import Network
from .jobs import Jobs


class _Findings(NamedTuple):
    network: Network
    off: Off
    survey: Survey | None
    accuracy: float | None


class Surveyor:
    """Calls `on_news` when there are new findings, and never gives out stale ones."""

    def __init__(
        self, jobs: Jobs, data: Dataset | Examples | None, on_news: Callable[[], None]
    ) -> None:
        self._jobs, self._data, self._on_news = jobs, data, on_news
        self._asked: tuple[Network, Off] | None = None
        self._found: _Findings | None = None

    def ask(self, network: Network, off: Off) -> None:
        if self._asked != (network, off):
            self._asked = network, off
            self._jobs.start("survey", lambda: self._measure(network, off), self._keep)

    def finish(self, network: Network, off: Off) -> None:
        """Get the findings now, in this thread."""
        self._keep(self._measure(network, off))

    def survey_of(self, network: Network) -> tuple[bool, Survey | None]:
        """Whether it is done, and the survey, which is None if there are no images for it."""
        found = self._found
        return (True, found.survey) if found and found.network is network else (False, None)

    def accuracy(self, network: Network, off: Off) -> float | None:
        return self._found.accuracy if self._found and self._found[:2] == (network, off) else None

    def _measure(self, network: Network, off: Off) -> _Findings:
        if (found := self._found) and found[:2] == (network, off):
            return found
        done, sample = self.survey_of(network)
        sample = sample if done else survey(network, self._data)
        if sample is None:
            return _Findings(network, off, None, None)
        accuracy = sample.accuracy_without(off) if off else sample.accuracy
        return _Findings(network, off, sample, accuracy)

    def _keep(self, findings: _Findings) -> None:
        self._found = findings
        self._on_news()
