"""The media library."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime

from msgspec.structs import asdict
from sqlalchemy import LargeBinary, Select, bindparam, delete, func, select
from sqlalchemy.exc import IntegrityError

from inkseek import limits
from inkseek.errors import BadInput, NotFound, StorageFull
from inkseek.markup import ImageInfo
from inkseek.media import pictures
from inkseek.media.files import URL, WIDTHS, MediaFile, NewFile, prepare
from inkseek.media.uploads import check_upload
from inkseek.store import Store
from inkseek.store.tables.media import media, media_parts, scaled_pictures

PART_BYTES = 256 * 1024
PIECE_BYTES = PART_BYTES // 2  # read at a time, and so held for each slow reader
BATCH_BYTES = 16 * limits.MB

FILES = select(*(media.c[name] for name in MediaFile.__struct_fields__))
FILE = FILES.where(media.c.id == bindparam("id"))
PIECE = select(func.substr(media_parts.c.data, bindparam("at") + 1, PIECE_BYTES, type_=LargeBinary)).where(
    media_parts.c.media_id == bindparam("id"), media_parts.c.number == bindparam("number")
)
SCALED = select(scaled_pictures.c.data).where(
    scaled_pictures.c.media_id == bindparam("id"), scaled_pictures.c.width == bindparam("width")
)


class Media:
    prepare = staticmethod(prepare)

    def __init__(self, store: Store) -> None:
        self._store = store

    def add(self, name: str, data: bytes) -> MediaFile:
        """Keep any file as it is, bar its location data. The same bytes are stored once."""
        new = prepare(name, data)
        self.add_many([new])
        return new.file

    def upload(self, name: str, data: bytes) -> MediaFile:
        """Like `add`, but refuses what a reader's browser could not show."""
        new = prepare(name, data)
        thumbnail = check_upload(new)
        self.add_many([new])
        if thumbnail:
            self._keep_scaled(new.file.id, WIDTHS[0], thumbnail)
        return new.file

    def add_many(self, files: Iterable[NewFile]) -> None:
        batch: dict[str, NewFile] = {}
        size = 0
        for new in files:
            batch.setdefault(new.file.id, new)
            size += new.file.size
            if size >= BATCH_BYTES or len(batch) >= 500:
                self._write(batch)
                batch, size = {}, 0
        if batch:
            self._write(batch)

    def get(self, url: str) -> MediaFile | None:
        found = URL.match(url)
        return self.find(found[1]) if found else None

    def find(self, id: str) -> MediaFile | None:
        with self._store.read() as connection:
            row = connection.execute(FILE, {"id": id}).first()
        return MediaFile(*row) if row else None

    def describe(self, url: str) -> ImageInfo | None:
        file = self.get(url)
        return (
            ImageInfo(file.width, file.height, file.srcset) if file and file.width and file.height else None
        )

    def all(self) -> list[MediaFile]:
        with self._store.read() as connection:
            return [MediaFile(*row) for row in connection.execute(FILES.order_by(media.c.id))]

    def newest(
        self, limit: int, offset: int = 0, name_has: str = "", among: Select[str] | None = None
    ) -> list[MediaFile]:
        query = FILES.order_by(media.c.added_at.desc(), media.c.id.desc()).limit(limit).offset(offset)
        if among is not None:
            query = query.where(media.c.id.in_(among))
        if name_has:
            query = query.where(func.lower(media.c.name).contains(name_has.lower(), autoescape=True))
        with self._store.read() as connection:
            return [MediaFile(*row) for row in connection.execute(query)]

    def read(self, file: MediaFile) -> bytes:
        return b"".join(self.stream(file, 0, file.size))

    def stream(self, file: MediaFile, start: int, stop: int) -> Iterator[bytes]:
        """Holds no connection between pieces, however slow the reader."""
        for offset in range(start - start % PIECE_BYTES, stop, PIECE_BYTES):
            number, at = divmod(offset, PART_BYTES)
            with self._store.read() as connection:
                piece = connection.scalar(PIECE, {"id": file.id, "number": number, "at": at})
            if piece is None:
                raise NotFound(f"{file.name} has been deleted.")
            yield piece[max(start - offset, 0) : stop - offset]

    def scaled(self, file: MediaFile, width: int) -> bytes | None:
        """A WebP copy, made on first use. None if the picture is damaged or too large to decode."""
        if (data := self._find_scaled(file.id, width)) is None:
            with pictures.ONE_AT_A_TIME:  # also spares the work when many ask for the same copy at once
                if (data := self._find_scaled(file.id, width)) is None:
                    data = b""
                    with suppress(BadInput):
                        data = pictures.scale(self.read(file), width) or b""
                    self._keep_scaled(file.id, width, data)
        return data or None

    def delete(self, id: str) -> None:
        with self._store.write() as tx:
            tx.execute(delete(media).where(media.c.id == id))
            tx.log("media")

    def _write(self, batch: dict[str, NewFile]) -> None:
        with self._store.write(lock="media") as tx:
            known = set(tx.execute(select(media.c.id).where(media.c.id.in_(batch))).scalars())
            fresh = [new for id, new in batch.items() if id not in known]
            now = datetime.now(UTC)
            tx.insert(media, [asdict(new.file) | {"added_at": now} for new in fresh])
            parts = (
                {
                    "media_id": new.file.id,
                    "number": number,
                    "data": memoryview(new.data)[at : at + PART_BYTES],
                }
                for new in fresh
                for number, at in enumerate(range(0, new.file.size, PART_BYTES))
            )
            tx.insert(media_parts, list(parts))

    def _find_scaled(self, id: str, width: int) -> bytes | None:
        with self._store.read() as connection:
            data: bytes | None = connection.scalar(SCALED, {"id": id, "width": width})
        return data

    def _keep_scaled(self, id: str, width: int, data: bytes) -> None:
        # With the disk full, or the original just deleted, the copy can still be served this once.
        with suppress(StorageFull, IntegrityError), self._store.write() as tx:
            tx.upsert(scaled_pictures, [{"media_id": id, "width": width, "data": data}])
