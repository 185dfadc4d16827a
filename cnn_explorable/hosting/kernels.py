"""Keeps a Jupyter server and all its kernels within a small machine's memory.

Each open chapter has a kernel of up to 1.2 GB. A learner can fill Binder's 2 GB with them long
before any idle timeout, and then loses the whole server.
"""

import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import psutil
import traitlets
from jupyter_server.services.kernels.kernelmanager import AsyncMappingKernelManager
from tornado.ioloop import PeriodicCallback

_POLL_SECONDS = 0.25
_QUIET_SECONDS = 2  # with no sign of work, until a kernel counts as idle
_WORKING_SHARE = 0.1  # of a core


@dataclass
class Use:
    """`began` is the start of a kernel's latest spell of work, and so the learner's last touch."""

    began: float
    worked: float
    memory: int = 0
    busy: bool = True
    cpu: float = 0
    message: object = None

    def note(self, now: float, memory: int, cpu: float, message: object, running: bool) -> None:
        """A Trainer works on while its kernel reports "idle", so the processor's time counts."""
        if running or message != self.message or cpu - self.cpu > _WORKING_SHARE * _POLL_SECONDS:
            self.began, self.worked = self.began if self.busy else now, now
        self.busy = now - self.worked < _QUIET_SECONDS
        self.memory, self.cpu, self.message = memory, cpu, message


def to_stop(uses: Mapping[str, Use], room: int, last_resort: int) -> list[str]:
    """Idle kernels until the rest fit `room`, then busy ones until they fit `last_resort`.

    The least recently used go first, and the most recently used never.
    """
    older = sorted(uses, key=lambda name: uses[name].began)[:-1]
    total, chosen = sum(use.memory for use in uses.values()), []
    for name in sorted(older, key=lambda name: uses[name].busy):
        if total > (last_resort if uses[name].busy else room):
            chosen.append(name)
            total -= uses[name].memory
    return chosen


class FrugalKernelManager(AsyncMappingKernelManager):
    idle_limit = traitlets.Int(
        1_400_000_000,
        help="Resident bytes of the server and its kernels above which idle kernels are stopped.",
    ).tag(config=True)
    busy_limit = traitlets.Int(
        1_750_000_000, help="The same for kernels that are still working."
    ).tag(config=True)

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._uses: dict[str, Use] = {}
        self._watch = PeriodicCallback(self.make_room, 1000 * _POLL_SECONDS)

    def initialize_culler(self) -> None:
        """Called as the first kernel starts. A host's own idle timeout goes on working."""
        super().initialize_culler()
        if not self._watch.is_running():
            self._watch.start()

    async def make_room(self) -> None:
        self._measure(time.monotonic())
        server = psutil.Process().memory_info().rss
        for name in to_stop(self._uses, self.idle_limit - server, self.busy_limit - server):
            if name in self:
                self.log.warning("Stopping kernel %s, to stay within the memory limit.", name)
                await self.shutdown_kernel(name, now=True)

    def _measure(self, now: float) -> None:
        earlier, self._uses = self._uses, {}
        for name in self.list_kernel_ids():
            kernel: Any = self.get_kernel(name)
            if pid := getattr(kernel.provisioner, "pid", None):
                with suppress(psutil.Error):  # it is restarting
                    process, use = psutil.Process(pid), earlier.get(name, Use(now, now))
                    memory, cpu = process.memory_info().rss, sum(process.cpu_times()[:2])
                    use.note(
                        now, memory, cpu, kernel.last_activity, kernel.execution_state == "busy"
                    )
                    self._uses[name] = use
