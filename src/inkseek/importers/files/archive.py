"""Unpacking a .zip or .tar.gz, within limits and only into a given folder."""

import gzip
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from inkseek import limits
from inkseek.errors import BadInput, TooLarge
from inkseek.importers.report import Report

SUFFIXES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
DAMAGED = (tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, RuntimeError)

Member = tuple[str, int, IO[bytes] | None]  # name, size, and the content if it is a plain file


def is_archive(path: Path) -> bool:
    return path.is_file() and path.name.lower().endswith(SUFFIXES)


def unpack(archive: Path, into: Path, report: Report) -> Path:
    """Return the folder with the contents, past any single folder that wraps them."""
    root = into / archive.name.split(".")[0]
    root.mkdir(exist_ok=True)
    members = _zip_members if archive.suffix.lower() == ".zip" else _tar_members
    total = 0
    try:
        for count, (name, size, content) in enumerate(members(archive), 1):
            total += size  # neither library reads more of a member than its declared size
            _check_limits(archive, count, total)
            _write(root, name, content, report)
    except DAMAGED as error:
        raise BadInput(f"Cannot unpack {archive.name}: {error}") from None
    except UnicodeDecodeError:
        raise BadInput(
            f"The file names in {archive.name} are not UTF-8. Unpack it, and import the folder."
        ) from None
    entries = [entry for entry in root.iterdir() if entry.name[0] != "."]
    wrapped = len(entries) == 1 and entries[0].is_dir() and entries[0].name != "_posts"
    return entries[0] if wrapped else root


def _check_limits(archive: Path, count: int, total: int) -> None:
    if count > limits.ARCHIVE_FILES or total > limits.ARCHIVE_BYTES:
        raise TooLarge(
            f"{archive.name} holds more than {limits.ARCHIVE_FILES:,} files or "
            f"{limits.ARCHIVE_BYTES // limits.MB:,} MB. Unpack it, and import the folder."
        )


def _write(root: Path, name: str, content: IO[bytes] | None, report: Report) -> None:
    path = PurePosixPath(name.replace("\\", "/"))
    if content is None or path.is_absolute() or ".." in path.parts or not (root / path).is_relative_to(root):
        report.skip(name, "only plain files inside the archive's own folder are unpacked")
    elif "__MACOSX" not in path.parts:
        try:
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            file = (root / path).open("wb")
        except OSError as error:
            report.skip(name, f"it cannot be unpacked ({error.strerror})")
        else:
            with file:
                shutil.copyfileobj(content, file)


def _zip_members(path: Path) -> Iterator[Member]:
    with zipfile.ZipFile(path, metadata_encoding="utf-8") as archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
        _check_limits(path, len(members), sum(member.file_size for member in members))
        for member in members:
            with archive.open(member) as content:
                yield member.filename, member.file_size, content


def _tar_members(path: Path) -> Iterator[Member]:
    with tarfile.open(path, "r|*", errors="strict") as archive:
        for count, member in enumerate(archive, 1):
            _check_limits(path, count, 0)
            if not member.isdir():
                yield member.name, member.size, archive.extractfile(member) if member.isfile() else None
