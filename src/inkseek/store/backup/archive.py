"""The file's format: a zip of `manifest.json`, `tables/NAME/NUMBER` (rows in MessagePack), and `theme/`."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import msgspec
from sqlalchemy import Table
from zstandard import ZstdError

from inkseek.errors import BadInput

MANIFEST = "manifest.json"
THEME = "theme"  # in the data folder and in the archive
CONTENT = {"articles": "articles", "media": "media files", "documents": "documents"}  # nouns, by table


class Manifest(msgspec.Struct):
    revision: str
    made_at: datetime
    rows: dict[str, int]  # by table
    zstd: bool = False  # whether each part of a table is a Zstandard frame, or only the zip compresses it

    @property
    def holds_content(self) -> bool:
        return any(map(self.rows.get, CONTENT))

    def summary(self) -> str:
        return ", ".join(f"{self.rows.get(table, 0):,} {noun}" for table, noun in CONTENT.items())


def folder_of(table: Table) -> str:
    return f"tables/{table.name}/"


@contextmanager
def opened(file: Path) -> Iterator[tuple[ZipFile, Manifest]]:
    if not file.is_file():
        raise BadInput(f"There is no file {file}")
    try:
        with ZipFile(file) as archive:
            if MANIFEST not in archive.namelist():
                raise BadZipFile("it has no manifest")
            yield archive, msgspec.json.decode(archive.read(MANIFEST), type=Manifest)
    except (BadZipFile, zlib.error, ZstdError, EOFError, NotImplementedError, msgspec.DecodeError) as error:
        raise BadInput(f"{file} is damaged, or is no Inkseek backup ({error}).") from None
    except OSError as error:
        raise BadInput(f"Cannot use {error.filename or file}: {error.strerror}") from None
