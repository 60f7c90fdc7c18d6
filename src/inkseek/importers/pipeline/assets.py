"""Finds the files that posts link to, and stores each once."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

from inkseek import limits
from inkseek.errors import BadInput, TooLarge
from inkseek.importers.files.folder import Folder
from inkseek.importers.pipeline.downloads import Downloader
from inkseek.importers.sources.source import MARKDOWN, FolderSource, Source
from inkseek.media import Media, NewFile
from inkseek.media.files import TYPES
from inkseek.media.uploads import check_pixels
from inkseek.messages import Message

PENDING_BYTES = 16 * limits.MB
# WordPress and Ghost link to smaller copies, which an export's folder often lacks.
SMALLER_COPY = re.compile(r"-(?:\d+x\d+|scaled)(?=\.\w+$)|/size/w\d+(?:h\d+)?(?:/format/\w+)?")


def is_media(name: str) -> bool:
    kind = TYPES.get(posixpath.splitext(re.split("[?#]", name)[0])[1].lower(), "")
    return kind.startswith(("image/", "video/", "audio/", "application/pdf"))


class SourceAssets:
    def __init__(self, source: Source, media: Media) -> None:
        options, self._site, self._report = source.options, source.site, source.report
        self._media = None if options.dry_run else media  # files get their addresses all the same
        self._folder = source.folder if isinstance(source, FolderSource) else None
        self._is_own_export = source.native
        self._extra = Folder(options.media, self._report) if options.media else None
        self._downloader = Downloader(self._site) if options.download else None
        self.download = cache(self._download)
        self.served_at = lru_cache(10_000)(self._served_at)
        self._urls: dict[Path, str | None] = {}
        self.stored: set[str] = set()  # media ids
        self._pending: list[NewFile] = []
        self._pending_bytes = 0

    def named(self, name: str) -> str | None:
        """Our URL for a file of the source."""
        return self._stored_from(self._folder, name) if self._folder else None

    def id_of(self, name: str) -> str:
        """The id that a file of the source has if it is stored. This stores nothing."""
        with suppress(BadInput, TooLarge):
            if self._folder and (path := self._folder.file(name)):
                return Media.prepare(name, _read(path)).file.id
        return ""

    def beside(self, folders: list[str], relative: str, public: bool) -> str | None:
        """Above a post's own folders only media is taken: no link may publish a configuration file."""
        for folder in folders:
            name = posixpath.normpath(posixpath.join(folder, relative))
            if (is_media(name) or ".." not in relative.split("/")) and (
                url := self._from(self._folder, name, public)
            ):
                return url
        return None

    def _served_at(self, address: str, public: bool) -> str | None:
        """Our URL for the file that the old site had at this path, for a public page or for a draft."""
        for path in dict.fromkeys((address, SMALLER_COPY.sub("", address))):
            for folder, name in self._places(path):
                if url := self._from(folder, name, public):
                    return url
        return None

    def _download(self, url: str) -> str | None:
        try:
            return (
                self._add(unquote(urlsplit(url).path), self._downloader.fetch(url))
                if self._downloader
                else None
            )
        except (BadInput, TooLarge) as error:
            self._report.note(url, Message("not downloaded: {error}", error=error))
            return None

    def _add(self, name: str, data: bytes) -> str:
        new = Media.prepare(name, data)
        if not self._is_own_export:  # which must come back whole, whatever an earlier version let in
            check_pixels(new.file)
        if new.file.id not in self.stored:
            self.stored.add(new.file.id)
            self._report.media += 1
            self._pending.append(new)
            self._pending_bytes += len(data)
            if self._pending_bytes > PENDING_BYTES:
                self.flush()
        return new.file.url

    def flush(self) -> None:
        if self._media:
            self._media.add_many(self._pending)
        self._pending, self._pending_bytes = [], 0

    def _places(self, path: str) -> Iterator[tuple[Folder | None, str]]:
        if path in self._site.files:
            yield self._folder, self._site.files[path]
        for prefix, root in self._site.mounts:
            if path.startswith(prefix) and (root or is_media(path)):
                yield self._folder, posixpath.join(root, path.removeprefix(prefix))
        if self._extra:  # it may be the whole site, its uploads, or anything between
            parts = path.strip("/").split("/")
            yield from ((self._extra, "/".join(parts[start:])) for start in range(len(parts)))

    def _from(self, folder: Folder | None, name: str, public: bool) -> str | None:
        if public and posixpath.normpath(name) in self._site.withheld:
            return None
        if not folder or name.lower().endswith(MARKDOWN) or re.search(r"(^|/)\.[^./]", name):
            return None
        return self._stored_from(folder, name)

    def _stored_from(self, folder: Folder, name: str) -> str | None:
        if (path := folder.file(name)) and path not in self._urls:
            self._urls[path] = None
            with self._report.skipping(name):
                self._urls[path] = self._add(posixpath.basename(name), _read(path))
        return self._urls[path] if path else None


def _read(path: Path) -> bytes:
    try:
        if path.stat().st_size > limits.MEDIA_BYTES:
            raise TooLarge(Message("it is larger than {size} MB", size=limits.MEDIA_BYTES // limits.MB))
        return path.read_bytes()
    except OSError as error:
        raise BadInput(Message("it cannot be read ({error})", error=error.strerror)) from None
