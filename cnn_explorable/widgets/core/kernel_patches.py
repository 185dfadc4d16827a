"""Repairs to the kernel that the widgets run in."""

import ctypes
import platform
from functools import cache
from typing import Any

from IPython import get_ipython


def release_freed_memory() -> None:
    """glibc keeps hundreds of MB that compiling and training have freed; Binder counts them."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


@cache
def acknowledge_every_widget_message() -> None:
    """Make the kernel report "idle" after a widget's message, also while a cell awaits.

    ipywidgets holds a widget's next update back until the last has had that report. ipykernel 7.4
    leaves it out during an awaiting cell, so a pad or a slider would freeze for good.
    """
    kernel = getattr(get_ipython(), "kernel", None)
    if kernel is None:
        return
    dispatch = kernel.dispatch_shell

    async def acknowledging(*arguments: Any, **options: Any) -> None:
        await dispatch(*arguments, **options)
        if options.get("concurrent"):
            kernel._publish_status("idle", "shell")

    kernel.dispatch_shell = acknowledging
