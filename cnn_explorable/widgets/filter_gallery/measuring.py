"""Runs a network over a sample of images in a job, and keeps the newest findings."""

from collections.abc import Callable
from typing import NamedTuple

from cnn_explorable.data.examples import Dataset, Examples
from cnn_explorable.explain.filters import FilterResponses, Off, measure_filters
from cnn_explorable.networks.default_data import data_for
from cnn_explorable.networks.network import Network
from cnn_explorable.widgets.core.jobs import Jobs


class _Findings(NamedTuple):
    network: Network
    off: Off
    responses: FilterResponses | None
    accuracy: float | None


class FilterMeasurer:
    """Calls `on_news` when there are new findings, and never gives out stale ones."""

    def __init__(self, jobs: Jobs, on_news: Callable[[], None]) -> None:
        self._jobs, self._on_news = jobs, on_news
        self._data: Dataset | Examples | None = None
        self._asked: tuple[Network, Off] | None = None
        self._found: _Findings | None = None

    def use(self, data: Dataset | Examples | None) -> None:
        """With None, each network's built-in set."""
        if data is not self._data:
            self._data, self._asked, self._found = data, None, None

    def ask(self, network: Network, off: Off) -> None:
        if self._asked != (network, off):
            self._asked = network, off
            self._jobs.start("measure", lambda: self._measure(network, off), self._keep)

    def finish(self, network: Network, off: Off) -> None:
        """Get the findings now, in this thread."""
        self._keep(self._measure(network, off))

    def responses_of(self, network: Network) -> tuple[bool, FilterResponses | None]:
        """Whether it is done, and the responses, which are None if there are no images."""
        found = self._found
        return (True, found.responses) if found and found.network is network else (False, None)

    def accuracy(self, network: Network, off: Off) -> float | None:
        return self._found.accuracy if self._found and self._found[:2] == (network, off) else None

    def _measure(self, network: Network, off: Off) -> _Findings:
        if (found := self._found) and found[:2] == (network, off):
            return found
        done, sample = self.responses_of(network)
        if not done:
            data = data_for(network, None) if self._data is None else self._data
            sample = measure_filters(network, data)
        if sample is None:
            return _Findings(network, off, None, None)
        accuracy = sample.accuracy_without(off) if off else sample.accuracy
        return _Findings(network, off, sample, accuracy)

    def _keep(self, findings: _Findings) -> None:
        self._found = findings
        self._on_news()
