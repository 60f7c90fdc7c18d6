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
from inkseek.messages import Message

SUFFIXES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
DAMAGED = (tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, RuntimeError)

Member = tuple[str, int, IO[bytes] | None]  # name, size, and the content if it is a plain file


def is_archive(path: Path) -> bool:
    return path.is_file() and path.name.lower().endswith(SUFFIXES)


def unpack(archive: Path, into: Path, report: Report) -> Path:
    """Return the folder with the contents, past any single folder that wraps them."""
    root = into / archive.name.split(".")[0]
    root.mkdir(exist_ok=True)
    members = _zip_members(archive, report) if archive.suffix.lower() == ".zip" else _tar_members(archive)
    total = 0
    try:
        for count, (name, size, content) in enumerate(members, 1):
            total += size  # neither library reads more of a member than its declared size
            _check_limits(archive, count, total)
            _write(root, name, content, report)
    except DAMAGED as error:
        raise BadInput(Message("Cannot unpack {name}: {error}", name=archive.name, error=error)) from None
    except UnicodeDecodeError:
        raise BadInput(
            Message(
                "The file names in {name} are not UTF-8. Unpack it, and import the folder.", name=archive.name
            )
        ) from None
    entries = [entry for entry in root.iterdir() if entry.name[0] != "."]
    wrapped = len(entries) == 1 and entries[0].is_dir() and entries[0].name != "_posts"
    return entries[0] if wrapped else root


def _check_limits(archive: Path, count: int, total: int) -> None:
    if count > limits.ARCHIVE_FILES or total > limits.ARCHIVE_BYTES:
        raise TooLarge(
            Message(
                "{name} holds more than {files:,} files or {size:,} MB. Unpack it, and import the folder.",
                name=archive.name,
                files=limits.ARCHIVE_FILES,
                size=limits.ARCHIVE_BYTES // limits.MB,
            )
        )


def _write(root: Path, name: str, content: IO[bytes] | None, report: Report) -> None:
    path = PurePosixPath(name.replace("\\", "/"))
    if content is None or path.is_absolute() or ".." in path.parts or not (root / path).is_relative_to(root):
        report.skip(name, Message("only plain files inside the archive's own folder are unpacked"))
    elif "__MACOSX" not in path.parts:
        try:
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            file = (root / path).open("wb")
        except OSError as error:
            report.skip(name, Message("it cannot be unpacked ({error})", error=error.strerror))
        else:
            with file:
                shutil.copyfileobj(content, file)


def _zip_members(path: Path, report: Report) -> Iterator[Member]:
    try:
        archive = zipfile.ZipFile(path, metadata_encoding="utf-8")
    except UnicodeDecodeError:  # Windows writes names in its own language's encoding, and does not say which
        archive = zipfile.ZipFile(path, metadata_encoding="gbk")
        report.note(path.name, Message("its file names were read as GBK, as Chinese Windows writes them"))
    with archive:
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
