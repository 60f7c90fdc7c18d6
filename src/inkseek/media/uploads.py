"""What an author hears at once, rather than from a reader who sees a broken picture."""

import re

from inkseek import limits
from inkseek.errors import BadInput, TooLarge
from inkseek.media import pictures
from inkseek.media.files import WIDTHS, NewFile

SVG_ROOT = re.compile(rb"<(?:\w+:)?svg[\s>]")
ICON_SIGNATURE = b"\x00\x00\x01\x00"


def check_upload(new: NewFile) -> bytes | None:
    """Raises if the file is unfit. Decoding is the real test of a picture, and gives its thumbnail."""
    file = new.file
    if not file.size:
        raise BadInput(f"{file.name} is empty.")
    if file.width and file.height:
        if file.width * file.height > limits.IMAGE_PIXELS:
            raise TooLarge(
                f"{file.name} has {file.width} × {file.height} pixels; "
                f"the limit is {limits.IMAGE_PIXELS // 1_000_000} million."
            )
        try:
            return pictures.scale(new.data, WIDTHS[0])
        except BadInput:
            raise BadInput(f"{file.name} is damaged or cut short.") from None
    drawing = file.type == "image/svg+xml" and SVG_ROOT.search(new.data)
    if file.type.startswith("image/") and not (drawing or new.data.startswith(ICON_SIGNATURE)):
        raise BadInput(
            f"{file.name} is no picture that browsers show. Use JPEG, PNG, GIF, WebP, AVIF or SVG."
        )
    return None
