"""Reading and scaling pictures with Pillow, which is loaded late, within a fixed amount of memory."""

import threading
from io import BytesIO
from typing import TYPE_CHECKING

from msgspec import Struct

from inkseek import limits
from inkseek.errors import BadInput

if TYPE_CHECKING:
    from PIL.Image import Image

FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "AVIF", "BMP")
TYPES = {f"image/{name.lower()}" for name in FORMATS}

# What scaling holds for each pixel of the original, the decoder's own buffers included.
BYTES_PER_PIXEL = {"WEBP": 17, "AVIF": 14}
MEMORY_BUDGET = 100 * limits.MB
COPY_PIXELS = 5_600_000  # bounds the time to encode; a 2:3 portrait at the largest width has 1920 × 2880
ONE_AT_A_TIME = threading.RLock()

ORIENTATION = 0x0112  # the Exif tag
WEBP_SIDE = 16_383  # the format's limit, in pixels
QUALITY = 82


class Picture(Struct, frozen=True):
    type: str
    width: int
    height: int
    scalable: bool


def inspect(data: bytes) -> Picture | None:
    """None for anything that does not begin like a picture."""
    try:
        with _open(data) as image:
            width, height = image.size[::-1] if _is_sideways(image) else image.size
            jpeg = image.format in ("JPEG", "MPO")  # a phone's second frame is a depth map, not a film
            still = jpeg or not getattr(image, "is_animated", False)
            type = "image/jpeg" if jpeg else f"image/{image.format}".lower()
            return Picture(type, width, height, still and _fits_in_memory(image))
    except Exception:  # Pillow's parsers raise whatever a damaged header leads to
        return None


def scale(data: bytes, width: int) -> bytes | None:
    """A WebP copy at most `width` wide, or None if the picture is too large for that."""
    from PIL import ImageOps

    try:
        with ONE_AT_A_TIME, _open(data) as image:
            box = (WEBP_SIDE, width) if _is_sideways(image) else (width, WEBP_SIDE)
            ratio = min(box[0] / image.width, box[1] / image.height, 1)
            if not _fits_in_memory(image) or image.width * image.height * ratio**2 > COPY_PIXELS:
                return None
            image.draft(None, (max(1, int(image.width * ratio)), max(1, int(image.height * ratio))))
            small = _in_colour(image)
            small.thumbnail(box, reducing_gap=None if ratio > 0.25 else 2)
            ImageOps.exif_transpose(small, in_place=True)
            profile = image.info.get("icc_profile") if image.mode.startswith(("RGB", "P")) else None
            output = BytesIO()
            small.save(output, "WEBP", quality=QUALITY, method=2, icc_profile=profile)
            return output.getvalue()
    except Exception as error:
        raise BadInput(f"The picture is damaged or cut short ({error}).") from None


def _open(data: bytes) -> "Image":
    from PIL import Image

    Image.MAX_IMAGE_PIXELS = None  # _fits_in_memory is stricter
    return Image.open(BytesIO(data), formats=FORMATS)


def _is_sideways(image: "Image") -> bool:
    if image.format == "PNG" and "exif" not in image.info:
        return False  # asking would decode the pixels, to look for Exif behind them
    return image.getexif().get(ORIENTATION) in (5, 6, 7, 8)


def _fits_in_memory(image: "Image") -> bool:
    pixels = image.width * image.height
    if image.format in ("JPEG", "MPO"):
        # Decoded at a fraction of its size, but a progressive one first holds all its coefficients.
        samples = [across * down for _, across, down, _ in getattr(image, "layer", [])] or [1]
        cost = 1 + 2 * sum(samples) / max(samples) if image.info.get("progressive") else 1
    else:
        cost = BYTES_PER_PIXEL.get(image.format or "", 5 if image.mode == "RGB" else 10)
    return pixels <= limits.IMAGE_PIXELS and pixels * cost <= MEMORY_BUDGET


def _in_colour(image: "Image") -> "Image":
    if image.mode.startswith("I"):  # 16-bit grey, which converting would clip to white
        return image.point(lambda value: value / 256).convert("RGB")
    mode = "RGBA" if image.has_transparency_data else "RGB"
    return image if image.mode == mode else image.convert(mode)
