"""Says what a file is that was taken for something else."""

import re

from cnn_explorable.errors import InputError

HEAD = 1024  # enough of a file's first bytes to tell

# What its first bytes look like, what it is, and the cure if there is one for every use.
_KINDS = [
    (rb"\Z", "empty", "Copy it again"),
    (
        rb"version https://git-lfs",
        "a Git LFS pointer, which only stands for the real file",
        "Run `git lfs pull`, or download the file itself",
    ),
    (
        rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html|head|!--)",
        "a web page (HTML), which came in place of the file",
        "Download it again, by the link to the raw file",
    ),
    (rb"MATLAB \d", "a MATLAB .mat file", "Read it with scipy.io.loadmat, and give its arrays"),
    (rb"\x80[\x02-\x05]", "a Python pickle, which is never opened since it can run code", ""),
    (rb".{257}ustar", "a tar archive", "Unpack it first"),
    (rb"Rar!|7z\xbc\xaf|BZh\d1AY|\xfd7zXZ", "a RAR, 7z, bzip2 or xz archive", "Unpack it first"),
    (rb"PK.*?(\[Content_Types\]|_rels/|xl/|docProps/|opendocument)", "an office document", ""),
    (rb"\xd0\xcf\x11\xe0", "an office document", ""),
    (rb"PK\x03\x04", "a zip archive", ""),
    (rb"\x1f\x8b", "a gzip archive", "Unpack it first"),
    (rb"%PDF", "a PDF document", ""),
    (rb"\x89PNG|\xff\xd8\xff|GIF8|RIFF....WEBP", "a picture", ""),
    (rb"\x89HDF", "an HDF5 file", ""),
    (rb"\x93NUMPY", "a NumPy array", ""),
    (rb"PAR1", "a Parquet table", ""),
    (rb"....TFL3", "a TensorFlow Lite model", "Give the model that it was converted from"),
    (rb"\s*\{\s*.cells.:", "a Jupyter notebook", ""),
]


def refuse_if_known(name: str, head: bytes, wanted: str) -> None:
    """For a file that no reader takes. `wanted` is a sentence that says what to give."""
    for start, kind, cure in _KINDS:
        if re.match(start, head, re.DOTALL):
            raise InputError(f"{name} is {kind}. {f'{cure}.' if cure else wanted}")
