"""Checks an upload, so that its author learns of a broken picture before readers do."""

import re

from inkseek import limits
from inkseek.errors import BadInput, TooLarge
from inkseek.media import pictures
from inkseek.media.files import WIDTHS, MediaFile, NewFile
from inkseek.messages import Message

SVG_ROOT = re.compile(rb"<(?:\w+:)?svg[\s>]")
ICON_SIGNATURE = b"\x00\x00\x01\x00"


def check_pixels(file: MediaFile) -> None:
    if file.width and file.height and file.width * file.height > limits.IMAGE_PIXELS:
        raise TooLarge(
            Message(
                "{name} has {width} × {height} pixels; the limit is {most} million.",
                name=file.name,
                width=file.width,
                height=file.height,
                most=limits.IMAGE_PIXELS // 1_000_000,
            )
        )


def check_upload(new: NewFile) -> bytes | None:
    """Raises if the file is unfit. Decoding is the real test of a picture, and gives its thumbnail."""
    file = new.file
    if not file.size:
        raise BadInput(Message("{name} is empty.", name=file.name))
    if file.width and file.height:
        check_pixels(file)
        try:
            return pictures.scale(new.data, WIDTHS[0])
        except BadInput:
            raise BadInput(Message("{name} is damaged or cut short.", name=file.name)) from None
    drawing = file.type == "image/svg+xml" and SVG_ROOT.search(new.data)
    if file.type.startswith("image/") and not (drawing or new.data.startswith(ICON_SIGNATURE)):
        raise BadInput(
            Message(
                "{name} is no picture that browsers show. Use JPEG, PNG, GIF, WebP, AVIF or SVG.",
                name=file.name,
            )
        )
    return None
