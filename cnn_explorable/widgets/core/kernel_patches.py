"""Repairs that reach into ipykernel and ipywidgets. Each gives up if what it needs is missing."""

import asyncio
import signal
import threading
import weakref
from collections.abc import Callable
from functools import cache
from typing import Any

import ipywidgets
from IPython import get_ipython


@cache
def acknowledge_every_widget_message() -> None:
    """Make the kernel report "idle" after a widget's message, also while a cell awaits.

    ipywidgets holds a widget's next update back until the last has had that report. ipykernel 7.4
    leaves it out during an awaiting cell, so a pad or a slider would freeze for good.
    """
    kernel: Any = getattr(get_ipython(), "kernel", None)
    if not (hasattr(kernel, "dispatch_shell") and hasattr(kernel, "_publish_status")):
        return
    dispatch = kernel.dispatch_shell

    async def acknowledging(*arguments: Any, **options: Any) -> None:
        await dispatch(*arguments, **options)
        if options.get("concurrent"):
            kernel._publish_status("idle", "shell")

    kernel.dispatch_shell = acknowledging


def register_weakly(widget: ipywidgets.Widget) -> None:
    """ipywidgets keeps every widget until it is closed. Let Python free this one, and close it."""
    registry = getattr(ipywidgets.widgets.widget, "_instances", None)
    if registry is None or widget.comm is None or not hasattr(widget, "_handle_msg"):
        return
    handler = weakref.WeakMethod(widget._handle_msg)

    def receive(message: dict[str, Any]) -> None:
        if handle := handler():
            handle(message)

    registry[widget.model_id] = weakref.proxy(widget)
    widget.comm.on_msg(receive)


def on_interrupt_between_cells(action: Callable[[], None]) -> None:
    """Have Interrupt Kernel call `action` on the event loop, if no cell is running.

    ipykernel ignores the signal then, and after each cell it restores the handler that it found.
    """
    in_kernel = hasattr(get_ipython(), "kernel")
    can_set = threading.current_thread() is threading.main_thread()
    if in_kernel and can_set and signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
        loop = asyncio.get_running_loop()
        signal.signal(signal.SIGINT, lambda *_: loop.call_soon_threadsafe(action))
