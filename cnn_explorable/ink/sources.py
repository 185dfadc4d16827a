"""Files, bytes, PIL images and arrays, checked and decoded to pixels."""

import io
import os
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from cnn_explorable.errors import InputError

MAX_PIXELS = 64_000_000
MAX_BYTES = 100_000_000
FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "GIF", "TIFF", "HEIF")


def to_pixels(source: Any, longest: int) -> np.ndarray:
    """Upright float32 (H, W, C) pixels in 0..1. C is 1 or 3, or 2 or 4 with alpha last.

    A large picture is shrunk by a whole factor, to a longer side of `longest` or less.
    """
    if isinstance(source, str | os.PathLike | bytes | bytearray | memoryview | Image.Image):
        return _from_image(source, longest)
    return _from_array(source, longest)


def _from_image(source: Any, longest: int) -> np.ndarray:
    name = f"'{os.fspath(source)}'" if isinstance(source, str | os.PathLike) else "The picture"
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of odd metadata, and of sizes that we refuse anyway
            image = source if isinstance(source, Image.Image) else _open(source, name, longest)
            _check_size(*image.size)
            image = ImageOps.exif_transpose(image)
            if image.mode.startswith(("I", "F")):  # Pillow's conversions would clip these to 255
                return _from_array(np.asarray(image), longest)
            mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
            image = image.convert(mode + "A" if image.has_transparency_data else mode)
            return _from_array(np.asarray(image.reduce(-(-max(image.size) // longest))), longest)
    except InputError:
        raise
    except Image.DecompressionBombError as error:
        raise _too_many_pixels() from error
    except Exception as error:  # decoders raise a dozen types on damaged files
        raise InputError(
            f"{name} is damaged, or is not an image. "
            "Use a PNG, JPEG, WebP, BMP, GIF, TIFF or HEIC file."
        ) from error


def _open(source: Any, name: str, longest: int) -> Image.Image:
    """Read the header only; the pixels are decoded once their number is known to be safe."""
    import pi_heif  # here, because only files need it and the pad should start quickly

    pi_heif.register_heif_opener()
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        try:
            _check_bytes(path.stat().st_size, name)
            with path.open("rb") as file:
                source = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise InputError(f"{name} cannot be read: {error.strerror}. Check the path.") from error
    _check_bytes(memoryview(source).nbytes, name)
    image = Image.open(io.BytesIO(source), formats=FORMATS)
    _check_size(*image.size)
    if image.format in ("JPEG", "MPO"):  # these decode several times faster at a smaller scale
        shrink = -(-max(image.size) // longest)
        image.draft(None, (-(-image.width // shrink), -(-image.height // shrink)))
    return image


def _from_array(source: Any, longest: int) -> np.ndarray:
    wanted = "Give a Drawing, an image file, a PIL image, or an (H, W), (H, W, 3 or 4) array."
    try:
        array = np.asarray(source)
    except (TypeError, ValueError) as error:
        raise InputError(f"The rows are not all of one length. {wanted}") from error
    if array.dtype.kind not in "biuf":
        raise InputError(f"This {type(source).__name__} does not hold pixels. {wanted}")
    if array.ndim == 2:
        array = array[:, :, None]
    if array.ndim != 3 or array.shape[2] > 4 or array.size == 0:
        raise InputError(f"An array of shape {np.shape(source)} is not a picture. {wanted}")
    _check_size(*array.shape[:2])
    white = _white(array)
    shrink = -(-max(array.shape[:2]) // longest)
    channels = [
        np.asarray(Image.fromarray(channel.astype(np.float32)).reduce(shrink))
        for channel in np.moveaxis(array, 2, 0)
    ]
    return (np.stack(channels, axis=2) / np.float32(white)).clip(0, 1)


def _white(array: np.ndarray) -> int:
    """The value that stands for full strength: 1, 255 or 65,535."""
    if array.dtype == np.uint8:
        return 255
    low, high = float(array.min()), float(array.max())
    if not np.isfinite([low, high]).all():
        raise InputError("The picture holds NaN or infinity. Replace those, as np.nan_to_num does.")
    for white in (1, 255) if array.dtype.kind == "f" else (1, 255, 65_535):
        slack = white * 1e-4  # rounding, as left by a rotation or a resize
        if low >= -slack and high <= white + slack:
            return white
    raise InputError(f"The pixels run from {low:g} to {high:g}. Scale them to 0..1 or 0..255.")


def _check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise _too_many_pixels()


def _too_many_pixels() -> InputError:
    return InputError(f"The picture has over {MAX_PIXELS:,} pixels. Crop it or shrink it.")


def _check_bytes(count: int, name: str) -> None:
    if count > MAX_BYTES:
        raise InputError(f"{name} is over {MAX_BYTES // 10**6} MB. Save a smaller copy.")
