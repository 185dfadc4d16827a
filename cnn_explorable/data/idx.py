"""The IDX format, in which MNIST and many sets like it are published."""

import math
import struct

import numpy as np

from cnn_explorable.data.examples import check_size
from cnn_explorable.data.reading import Location, opened
from cnn_explorable.errors import InputError
from cnn_explorable.file_kinds import HEAD, refuse_if_known

_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}
_BYTES_PER_READ = 1 << 20


def read_idx(path: Location) -> np.ndarray:
    """The array in a file, gzipped or not."""
    with opened(path) as file:
        head = file.peek(HEAD)[:HEAD]
        magic = file.read(4)
        if len(magic) < 4:
            raise EOFError
        if any(magic[:2]) or magic[2] not in _TYPES or not 0 < magic[3] <= 4:
            refuse_if_known(str(path), head, "Give an IDX file.")
            raise InputError(f"{path} is not an IDX file, or is damaged. Copy it again.")
        sizes = file.read(4 * magic[3])
        shape = [int.from_bytes(sizes[start : start + 4]) for start in range(0, 4 * magic[3], 4)]
        dtype = np.dtype(_TYPES[magic[2]])
        size = math.prod(shape) * dtype.itemsize
        check_size(path.name, shape[0], size)
        # Grown as it is read, so that a header that lies reserves nothing.
        content = bytearray()
        while len(content) <= size and (block := file.read(_BYTES_PER_READ)):
            content += block
    if len(content) != size or not size:
        raise InputError(
            f"{path} is empty, cut short or damaged: it does not hold the "
            f"{' × '.join(map(str, shape))} values that its header promises. Copy it again."
        )
    return np.frombuffer(content, dtype).reshape(shape)


def idx_header(shape: tuple[int, ...]) -> bytes:
    """Of a file of bytes."""
    return struct.pack(f">4B{len(shape)}I", 0, 0, 0x08, len(shape), *shape)
