"""A repair to the kernel that widgets need while a cell awaits."""

from functools import cache
from typing import Any

from IPython import get_ipython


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
