"""Repairs that reach into ipykernel and ipywidgets. Each gives up if what it needs is missing."""

import asyncio
import signal
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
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


@contextmanager
def widget_messages_let_through() -> Iterator[None]:
    """While a cell awaits. ipykernel 6, as on Colab, would queue them until the cell has ended."""
    kernel: Any = getattr(get_ipython(), "kernel", None)
    if not hasattr(kernel, "schedule_dispatch"):
        yield
        return
    enqueue = partial(kernel.schedule_dispatch, kernel.dispatch_shell)

    def receive(frames: list[Any]) -> None:
        senders, parts = kernel.session.feed_identities(frames, copy=False)
        if kernel.session.unpack(parts[1].bytes)["msg_type"] != "comm_msg":
            return enqueue(frames)
        message = kernel.session.deserialize(parts, copy=False)  # which checks its signature
        kernel.comm_manager.comm_msg(kernel.shell_stream, senders, message)
        return kernel._publish_status("idle", "shell", message)

    kernel.shell_stream.on_recv(receive, copy=False)
    try:
        yield
    finally:
        kernel.shell_stream.on_recv(enqueue, copy=False)


def register_weakly(widget: ipywidgets.Widget) -> None:
    """ipywidgets keeps every widget until it is closed. Let Python free this one, and close it."""
    of_version_7 = vars(ipywidgets.Widget).get("widgets")
    registry: Any = getattr(ipywidgets.widgets.widget, "_instances", of_version_7)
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
