"""Style sheets, scripts and pictures under /_inkseek/. The data folder's replace the built-in ones."""

import hashlib
from functools import cache
from pathlib import Path

from msgspec import Struct

from inkseek.media.files import type_of

PREFIX = "/_inkseek/"


class Asset(Struct, frozen=True):
    data: bytes
    type: str
    version: str


class Assets:
    def __init__(self, *folders: Path) -> None:
        """Later folders override earlier ones. Only the files found now are ever served."""
        self._files = {
            file.relative_to(folder).as_posix(): file
            for folder in folders
            for file in folder.rglob("*")
            if file.is_file() and not any(part.startswith(".") for part in file.relative_to(folder).parts)
        }
        self._read = cache(_read)

    def get(self, name: str) -> Asset | None:
        return self._read(self._files[name]) if name in self._files else None

    def url(self, name: str) -> str:
        """An address that changes with the content, so that it can be cached for good. Empty if none."""
        asset = self.get(name)
        return f"{PREFIX}{name}?v={asset.version}" if asset else ""


def _read(file: Path) -> Asset:
    data = file.read_bytes()
    return Asset(data, type_of(file.name), hashlib.sha256(data).hexdigest()[:8])
