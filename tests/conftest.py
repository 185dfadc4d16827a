"""Rules for every test: none touches the user's data or the internet. In CI none skips or warns."""

import os
import socket
import tempfile

import pytest


def pytest_configure(config):
    # Here and not in a fixture, so that it also holds during collection.
    patch = pytest.MonkeyPatch()
    cache = tempfile.TemporaryDirectory()
    patch.delenv("CNN_EXPLORABLE_DATA", raising=False)
    patch.delenv("CNN_EXPLORABLE_STARTER", raising=False)
    patch.setenv("KERAS_BACKEND", "jax")
    patch.setenv("KERAS_HOME", f"{cache.name}/keras")
    patch.setenv("CNN_EXPLORABLE_CACHE", cache.name)

    # A library's new release may warn of anything. That is for CI to catch, and not a learner.
    if os.environ.get("CI"):
        config.addinivalue_line("filterwarnings", "error")
    else:
        patch.setenv("PYTHONWARNINGS", "ignore")  # in kernels, whose output is compared

    # Workers, kernels and commands compile the same few networks. A worker inherits the folder.
    if "JAX_COMPILATION_CACHE_DIR" not in os.environ:
        patch.setenv("JAX_COMPILATION_CACHE_DIR", f"{cache.name}/compiled")
        patch.setenv("JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", "0.1")

    # The official addresses are https. A proxy that refuses every connection keeps them out of
    # reach, also from the kernels and commands that tests start.
    dead_end = socket.socket()
    dead_end.bind(("127.0.0.1", 0))
    for name in ("https_proxy", "HTTPS_PROXY"):
        patch.setenv(name, f"http://127.0.0.1:{dead_end.getsockname()[1]}")
    for name in ("no_proxy", "NO_PROXY"):
        patch.setenv(name, "127.0.0.1,localhost")

    for cleanup in (patch.undo, cache.cleanup, dead_end.close):
        config.add_cleanup(cleanup)


def fail_if_skipped_in_ci(report):
    if os.environ.get("CI") and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"Nothing may be skipped in CI. {report.longrepr[2]}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return fail_if_skipped_in_ci((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return fail_if_skipped_in_ci((yield))
