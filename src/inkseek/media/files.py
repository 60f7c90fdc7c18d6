"""What a stored file is, and its addresses."""

import re
import unicodedata
from hashlib import sha256
from mimetypes import MimeTypes
from pathlib import PureWindowsPath
from urllib.parse import quote

from msgspec import Struct

from inkseek import limits
from inkseek.errors import TooLarge
from inkseek.media import pictures
from inkseek.media.location import without_location
from inkseek.messages import Message

ID = "[0-9a-f]{20}"
URL = re.compile(f"/media/({ID})/([^?#]*)")
WIDTHS = (640, 1280, 1920)  # the only sizes made, so that requests for others cannot fill the disk
NAME_CHARS = 80  # short enough for any file system, in any script
UNSAFE_IN_NAME = re.compile(r"[^\w.@+-]+")

TYPES = MimeTypes().types_map[True] | {  # not the machine's table, which may call a script plain text
    ".avif": "image/avif",
    ".flac": "audio/flac",
    ".heic": "image/heic",
    ".m4a": "audio/mp4",
    ".m4v": "video/mp4",
    ".md": "text/markdown",
    ".ogg": "audio/ogg",
    ".ogv": "video/ogg",
    ".webp": "image/webp",
    ".woff": "font/woff",
    ".woff2": "font/woff2",
    ".yaml": "text/plain",
    ".yml": "text/plain",
}


class MediaFile(Struct, frozen=True):
    id: str
    name: str
    type: str
    size: int
    width: int | None = None  # as shown, after any rotation
    height: int | None = None
    scalable: bool = False  # smaller copies can stand in for it

    @property
    def url(self) -> str:
        return f"/media/{self.id}/{quote(self.name)}"

    @property
    def srcset(self) -> str:
        if not self.scalable or not self.width or self.width <= WIDTHS[0]:
            return ""
        choices = [f"{_scaled_url(self.id, width)} {width}w" for width in WIDTHS if width < self.width]
        if self.width <= WIDTHS[-1]:
            choices.append(f"{self.url} {self.width}w")
        return ", ".join(choices)


class NewFile(Struct, frozen=True):
    file: MediaFile
    data: bytes


def prepare(name: str, data: bytes) -> NewFile:
    """Work out what would be stored, address included. Reads a picture's header, never its pixels."""
    name = safe_name(name)
    if len(data) > limits.MEDIA_BYTES:
        raise TooLarge(
            Message(
                "{name} is larger than {size} MB, the limit for a file.",
                name=name,
                size=limits.MEDIA_BYTES // limits.MB,
            )
        )
    picture = pictures.inspect(data)
    type = picture.type if picture else type_of(name)
    if type.startswith(("image/", "video/")) and type != "image/svg+xml":
        data = without_location(data)
    shape = (picture.width, picture.height, picture.scalable) if picture else ()
    return NewFile(MediaFile(sha256(data).hexdigest()[:20], name, type, len(data), *shape), data)


def thumbnail_url(url: str) -> str:
    """A small copy of one of our pictures. Any other address comes back as it is."""
    found = URL.match(url)
    if found and type_of(found[2]) in pictures.TYPES:
        return _scaled_url(found[1], WIDTHS[0])
    return url


def _scaled_url(id: str, width: int) -> str:
    return f"/media/{id}-{width}.webp"


def type_of(name: str) -> str:
    return TYPES.get(name[name.rfind(".") :].lower(), "application/octet-stream")


def safe_name(name: str) -> str:
    last = PureWindowsPath(unicodedata.normalize("NFC", name)).name  # splits at either kind of slash
    return UNSAFE_IN_NAME.sub("-", last)[-NAME_CHARS:].strip(".-") or "file"
