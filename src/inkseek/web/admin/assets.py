"""Styles and scripts. One checksum of them all is in their folder's address, so their imports share it."""

from functools import cache
from pathlib import Path
from zlib import crc32

from flask import Response, send_from_directory, url_for

from inkseek.media.files import type_of

FOLDER = Path(__file__).with_name("static")
YEAR_SECONDS = 365 * 86_400


def url(name: str) -> str:
    return url_for("admin.static", version=_version(), name=name)


def serve(version: str, name: str) -> Response:
    age = YEAR_SECONDS if version == _version() else 0
    return send_from_directory(FOLDER, name, mimetype=type_of(name), max_age=age)


@cache
def _version() -> str:
    return f"{crc32(b''.join(file.read_bytes() for file in sorted(FOLDER.iterdir()))):x}"
