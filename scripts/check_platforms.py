"""Resolve the dependencies for each platform and each Python that the package admits."""

import subprocess
import sys
import tomllib
from itertools import product
from pathlib import Path

from packaging.specifiers import SpecifierSet

PROJECT = Path(__file__).parents[1] / "pyproject.toml"
PLATFORMS = ("x86_64-pc-windows-msvc", "aarch64-apple-darwin", "x86_64-manylinux_2_28")
# Learners have no compiler. `promise` has no wheel, but is plain Python.
WHEELS = ("--only-binary", ":all:", "--no-binary", "promise")

if __name__ == "__main__":
    admitted = SpecifierSet(tomllib.loads(PROJECT.read_text("utf-8"))["project"]["requires-python"])
    pythons = admitted.filter(f"3.{minor}" for minor in range(30))
    for python, platform in product(pythons, PLATFORMS):
        target = ["--python-version", python, "--python-platform", platform]
        command = ["uv", "pip", "compile", "--quiet", "--extra", "app", PROJECT, *target, *WHEELS]
        chosen = subprocess.check_output([sys.executable, "-m", *command], text=True).splitlines()
        print(python, platform, *(line for line in chosen if line.startswith(("jax=", "orbax"))))
