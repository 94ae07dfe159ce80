"""Opens a picture file."""

import warnings
from io import BytesIO

import numpy as np
from PIL import Image, ImageOps
from PIL.ExifTags import Base

from agent.errors import BadInput

_MAX_PIXELS = 40_000_000
_KINDS = ("PNG", "JPEG", "WEBP")


def decode(data: bytes) -> Image.Image:
    """Return the picture upright and in RGB. One that is too large is refused before unpacking."""
    limit = f"over the limit of {_MAX_PIXELS // 10**6} million pixels. Crop it to the board"
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            image: Image.Image = Image.open(BytesIO(data), formats=_KINDS)
            if image.width * image.height > _MAX_PIXELS:
                raise BadInput(f"a picture of {image.width:,} x {image.height:,} is {limit}")
            return _upright(_opaque(image), image.getexif().get(Base.Orientation))
    except Image.DecompressionBombError:
        raise BadInput(f"the picture is {limit}") from None
    except (OSError, SyntaxError, ValueError, EOFError):
        raise BadInput("the picture is damaged or cut short, and cannot be opened") from None


def _upright(image: Image.Image, orientation: object) -> Image.Image:
    image.info = {}  # Pillow would write all the other tags again, and fail on an odd one.
    image.getexif()[Base.Orientation] = orientation
    ImageOps.exif_transpose(image, in_place=True)
    return image


def _opaque(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):  # This is 16-bit grey, which `convert` would clip.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")


def portable(data: bytes, image: Image.Image) -> tuple[bytes, str]:
    """Return a file that every viewer shows just as `decode` saw it, and its media type."""
    with Image.open(BytesIO(data), formats=_KINDS) as file:
        if file.format in ("PNG", "JPEG") and "exif" not in file.info:
            return data, f"image/{file.format.lower()}"
        kind = "PNG" if file.format in ("PNG", "WEBP") else "JPEG"
    saved = BytesIO()
    image.save(saved, kind, quality=92, compress_level=1)
    return saved.getvalue(), f"image/{kind.lower()}"
