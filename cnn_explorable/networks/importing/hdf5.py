"""The arrays of an HDF5 file, read in a process of its own.

On a damaged file the HDF5 library can crash, or loop for ever and heed no interrupt. That would
cost the user their kernel.
"""

import io
import subprocess
import sys

import numpy as np

SECONDS, BYTES_A_SECOND = 20, 10_000_000  # how long a file may take
CONFIG, COUNT = "/config", "/count"  # beside the arrays, whose names begin with no slash


def read_hdf5(content: bytes, most_values: int) -> dict[str, np.ndarray]:
    """By path. If their COUNT is over `most_values`, the arrays are left out."""
    command = [sys.executable, "-P", __file__, str(most_values)]
    seconds = SECONDS + len(content) / BYTES_A_SECOND
    done = subprocess.run(command, input=content, capture_output=True, timeout=seconds, check=True)
    with np.load(io.BytesIO(done.stdout)) as arrays:
        return {name: arrays[f"arr_{n}"] for n, name in enumerate(arrays["names"].tolist())}


def _as_npz(content: bytes, most_values: int) -> bytes:
    import h5py

    found = {}

    def note(path: str, item: object) -> None:  # which follows no link out of the file
        if isinstance(item, h5py.Dataset) and not path.startswith("optimizer"):
            if item.external or item.is_virtual:
                raise ValueError("It points to other files.")
            if item.dtype.kind in "fiu":
                found[path] = item

    with h5py.File(io.BytesIO(content), "r") as file:
        file.visititems(note)
        count, config = (
            sum(item.size for item in found.values()),
            file.attrs.get("model_config", ""),
        )
        arrays = {CONFIG: np.array(config), COUNT: np.array(count)}
        if count <= most_values:
            arrays |= {path: np.asarray(item, np.float32) for path, item in found.items()}
    np.savez(packed := io.BytesIO(), *arrays.values(), names=list(arrays))
    return packed.getvalue()


if __name__ == "__main__":
    sys.stdout.buffer.write(_as_npz(sys.stdin.buffer.read(), int(sys.argv[1])))
