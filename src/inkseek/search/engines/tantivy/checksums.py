"""Finds damage in an index's files. tantivy ends each with a checksum, but ignores it when it reads."""

import os
import struct
import zlib
from pathlib import Path
from time import monotonic

import msgspec

SUFFIXES = ("term", "idx", "pos", "store", "fast", "fieldnorm")
FOOTER_END = struct.Struct("<II")  # the length of the JSON before it, and MAGIC
MAGIC = 1337
CHUNK_BYTES = 256 * 1024


class Deletes(msgspec.Struct):
    opstamp: int


class Segment(msgspec.Struct):
    segment_id: str
    deletes: Deletes | None = None


class Commit(msgspec.Struct):
    """As much of tantivy's `meta.json` as names the files."""

    segments: list[Segment]

    def files(self) -> list[str]:
        return [
            f"{segment.segment_id.replace('-', '')}.{suffix}"
            for segment in self.segments
            for suffix in (*SUFFIXES, *([f"{segment.deletes.opstamp}.del"] if segment.deletes else []))
        ]


class Footer(msgspec.Struct):
    crc: int


class Checksums:
    """Remembers which of one index's files this process found whole, so that each is read once."""

    def __init__(self) -> None:
        self.generation = ""  # the last that was found whole
        self._whole: set[tuple[str, int, int]] = set()
        self._since = monotonic()

    def forget(self, older_than: float = 0) -> None:
        if monotonic() - self._since >= older_than:
            self.generation, self._whole, self._since = "", set(), monotonic()

    def are_right(self, generation: Path) -> bool:
        """Raises FileNotFoundError if a file is lost."""
        meta = generation / "meta.json"
        while True:
            content = meta.read_bytes()
            try:
                return self._check(generation, msgspec.json.decode(content, type=Commit).files())
            except msgspec.DecodeError:
                return False
            except FileNotFoundError:
                if meta.read_bytes() == content:  # or else a merge has just replaced the file
                    raise

    def _check(self, generation: Path, names: list[str]) -> bool:
        whole = set()
        for name in names:
            status = os.stat(f"{generation}/{name}")  # noqa: PTH116 (Path.stat takes twice as long)
            version = name, status.st_size, status.st_mtime_ns
            if version not in self._whole and not _is_whole(generation / name, status.st_size):
                return False
            whole.add(version)
        self.generation, self._whole = generation.name, whole
        return True


def _is_whole(file: Path, size: int) -> bool:
    if size < FOOTER_END.size:
        return False
    with file.open("rb") as stream:
        stream.seek(size - FOOTER_END.size)
        length, magic = FOOTER_END.unpack(stream.read())
        body = size - FOOTER_END.size - length
        if magic != MAGIC or body < 0:
            return False
        stream.seek(0)
        crc = 0
        for start in range(0, body, CHUNK_BYTES):
            crc = zlib.crc32(stream.read(min(CHUNK_BYTES, body - start)), crc)
        return crc == msgspec.json.decode(stream.read(length), type=Footer).crc
