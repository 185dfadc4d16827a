"""Giving memory back to the system."""

import ctypes
import platform


def release_freed_memory() -> None:
    """glibc keeps hundreds of MB that compiling and training have freed; Binder counts them."""
    if platform.libc_ver()[0] == "glibc" and hasattr(libc := ctypes.CDLL(None), "malloc_trim"):
        libc.malloc_trim(0)
