"""Files, bytes, PIL images and arrays, checked and decoded to pixels."""

import base64
import io
import math
import os
import warnings
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from cnn_explorable.errors import InputError
from cnn_explorable.file_kinds import HEAD, refuse_if_known
from cnn_explorable.ink.input_shape import LEAST_SIDE
from cnn_explorable.ink.pixel_range import as_bytes, full_strength, full_strength_for

MAX_PIXELS = 64_000_000
MAX_BYTES = 100_000_000

_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "GIF", "TIFF")
_WANTED = "Use a PNG, JPEG, WebP, BMP, GIF, TIFF or HEIC file."
_ENCODED = str | os.PathLike | zipfile.Path | bytes | bytearray | memoryview | Image.Image
_ENOUGH_SIDE = 1500  # a JPEG decodes several times faster at a half or a quarter of its size


def to_picture(source: Any, *, whole: bool = False) -> Image.Image:
    """An upright 8-bit picture in mode L, LA, RGB or RGBA. Unless `whole`, it may be shrunk."""
    decoded = _decode(source, whole)
    if isinstance(decoded, Image.Image):
        brightest = np.max(decoded.getextrema())
        if full_strength_for(brightest) == 255:  # nearly always, and spares a copy
            return decoded
    array = as_bytes(_checked(decoded))
    return Image.fromarray(array[:, :, 0] if array.shape[2] == 1 else array)


def to_pixels(source: Any, side: int) -> np.ndarray:
    """The float32 (side, side, C) pixels in 0..1 of a picture that must be that size already."""
    array = _checked(_decode(source))
    if array.shape[:2] != (side, side):
        raise InputError(
            f"With frame=False the picture must be {side}×{side}. "
            "Leave out frame=False to have it cropped and scaled."
        )
    return (array.astype(np.float32) / full_strength(array)).clip(0, 1)


def content_of(source: Any) -> Any:
    """The bytes of an open file or of a data URL. Any other source is given back."""
    try:
        if isinstance(source, str) and source.startswith("data:"):
            _check_bytes(len(source) * 3 // 4, "The picture")
            return base64.b64decode(source.partition(",")[2])
        if not hasattr(source, "read"):
            return source
        if isinstance(source, io.IOBase) and source.seekable():  # as it may have been read before
            source.seek(0)
        return bytes(source.read(MAX_BYTES + 1))
    except InputError:
        raise
    except (OSError, TypeError, ValueError) as error:
        raise InputError(
            'The picture cannot be read. A file must be open, in mode "rb", and a data URL whole.'
        ) from error


def _decode(source: Any, whole: bool = False) -> Any:
    """A PIL image or an array. What is not a file or a PIL image is left as it is."""
    if not isinstance(source := content_of(source), _ENCODED):
        return source
    name = f"'{source}'" if isinstance(source, str | os.PathLike | zipfile.Path) else "The picture"
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of odd metadata, and of sizes that we refuse anyway
            image = source if isinstance(source, Image.Image) else _open(source, name, whole)
            _check_size(*image.size)
            image = ImageOps.exif_transpose(image)
            if image.mode.startswith(("I", "F")):  # Pillow's conversions would clip these to 255
                deep = np.asarray(image)
                return deep if image.mode == "F" else deep.clip(0, 65_535).astype(np.uint16)
            mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
            mode += "A" if image.has_transparency_data else ""
            return image if image.mode == mode else image.convert(mode)
    except InputError:
        raise
    except Image.DecompressionBombError as error:
        raise _too_many_pixels() from error
    except Exception as error:  # decoders raise a dozen types on damaged files
        raise InputError(f"{name} is damaged, or is not an image. {_WANTED}") from error


def _open(source: Any, name: str, whole: bool) -> Image.Image:
    """Read the header only; the pixels are decoded once their number is known to be safe."""
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        try:
            _check_bytes(path.stat().st_size, name)
            with path.open("rb") as file:
                source = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise InputError(f"{name} cannot be read: {error.strerror}. Check the path.") from error
    if isinstance(source, zipfile.Path):
        _check_bytes(source.root.getinfo(source.at).file_size, name)
        source = source.read_bytes()
    _check_bytes(memoryview(source).nbytes, name)
    is_heif = bytes(source[4:8]) == b"ftyp"
    if is_heif:
        import pillow_heif  # here, because no other picture needs it

        pillow_heif.register_heif_opener()
    elif not bytes(source[:4]).startswith((b"\x89PNG", b"\xff\xd8", b"GIF8", b"RIFF")):
        refuse_if_known(name, bytes(source[:HEAD]), _WANTED)
    image = Image.open(io.BytesIO(source), formats=("HEIF",) if is_heif else _FORMATS)
    _check_size(*image.size)
    shrink = max(max(image.size) // _ENOUGH_SIDE, 1)
    if image.format in ("JPEG", "MPO") and not whole:
        image.draft(None, (max(image.width // shrink, 1), max(image.height // shrink, 1)))
    return image


def _checked(source: Any) -> np.ndarray:
    """An (H, W, C) array. C is 1 or 3, or 2 or 4 with alpha last."""
    wanted = "Give a Drawing, an image file, a PIL image, or an (H, W), (H, W, 3 or 4) array."
    try:
        array = np.asarray(source)
    except (TypeError, ValueError) as error:
        raise InputError(f"The rows are not all of one length. {wanted}") from error
    if array.dtype.kind not in "biuf":
        raise InputError(f"This {type(source).__name__} does not hold pixels. {wanted}")
    array = _with_channels_last(array)
    if array.ndim != 3 or array.shape[2] > 4 or array.size == 0:
        raise InputError(f"An array of shape {np.shape(source)} is not a picture. {wanted}")
    _check_size(*array.shape[:2])
    return array


def _with_channels_last(array: np.ndarray) -> np.ndarray:
    """Also from a batch of one, a flat square, or channels first as PyTorch has them."""
    if array.ndim == 4 and len(array) == 1:
        array = array[0]
    side = math.isqrt(array.size)
    if array.size == side**2 >= LEAST_SIDE**2 and array.size in array.shape and array.ndim <= 3:
        return array.reshape(side, side, 1)
    if array.ndim == 3 and len(array) in (1, 3) and array.shape[2] > 4:
        return np.moveaxis(array, 0, 2)
    return array[:, :, None] if array.ndim == 2 else array


def _check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise _too_many_pixels()


def _too_many_pixels() -> InputError:
    return InputError(f"The picture has over {MAX_PIXELS:,} pixels. Crop it or shrink it.")


def _check_bytes(count: int, name: str) -> None:
    if count > MAX_BYTES:
        raise InputError(f"{name} is over {MAX_BYTES // 10**6} MB. Save a smaller copy.")
