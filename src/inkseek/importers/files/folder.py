"""A folder that no name or symbolic link can lead out of."""

import os
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from inkseek import limits
from inkseek.errors import BadInput, TooLarge
from inkseek.importers.report import Report
from inkseek.messages import Message


class Folder:
    """Files are named by their path from the root, with forward slashes."""

    def __init__(self, root: Path, report: Report) -> None:
        self.root = root.resolve()
        self._report = report

    def file(self, name: str) -> Path | None:
        # macOS saves names decomposed, while people type them composed.
        for spelling in dict.fromkeys((name, *(unicodedata.normalize(f, name) for f in ("NFC", "NFD")))):
            # Most names that links suggest are no file's, and this test is the quicker one. It never raises.
            if os.path.isfile(os.path.join(self.root, spelling)) and (path := self._inside(spelling)):  # noqa: PTH113, PTH118
                return path
        return None

    def has_folder(self, name: str) -> bool:
        return (path := self._inside(name)) is not None and os.path.isdir(path)  # noqa: PTH112

    def first(self, *names: str) -> str | None:
        return next((name for name in names if self.file(name)), None)

    def read(self, name: str) -> str:
        path = self.file(name)
        if path is None:
            raise BadInput(Message("it is no plain file inside the source folder"))
        try:
            if path.stat().st_size > limits.DOCUMENT_BYTES:
                raise TooLarge(
                    Message("it is larger than {size} MB", size=limits.DOCUMENT_BYTES // limits.MB)
                )
            text = path.read_text("utf-8-sig")
        except UnicodeDecodeError:
            text = "\0"
        except OSError as error:
            raise BadInput(Message("it cannot be read ({error})", error=error.strerror)) from None
        if "\0" in text:
            raise BadInput(Message("it is not UTF-8 text; save it with the UTF-8 encoding"))
        return text

    def starts_with(self, name: str, starts: tuple[bytes, ...]) -> bool:
        with suppress(OSError):  # whoever reads the whole file reports that
            if path := self.file(name):
                with path.open("rb") as file:
                    return file.read(max(map(len, starts))).startswith(starts)
        return False

    def walk(self, under: str = "") -> Iterator[str]:
        """Every file but hidden ones and those of JavaScript packages, in a fixed order."""
        top = self._inside(under)
        if top is None:
            self._report.skip(under, Message("it is outside the source folder"))
            return
        for parent, folders, files in os.walk(top, onerror=self._unreadable):
            here = Path(under, Path(parent).relative_to(top))
            folders[:] = sorted(filter(_is_entered, folders))
            for name in folders:
                if Path(parent, name).is_symlink():
                    self._report.skip((here / name).as_posix(), Message("links to folders are not followed"))
            for name in sorted(name for name in files if name[0] != "."):
                found = (here / name).as_posix()
                if found == (shown := found.encode(errors="replace").decode()):
                    yield found
                else:
                    self._report.skip(shown, Message("its name is not UTF-8; rename it"))

    def walk_quietly(self, under: str = "") -> Iterator[str]:
        """For a second look, which must not repeat the first one's remarks."""
        return Folder(self.root, Report()).walk(under)

    def _unreadable(self, error: OSError) -> None:
        if isinstance(error, PermissionError):
            self._report.skip(str(error.filename), Message("the folder cannot be read"))

    def _inside(self, name: str) -> Path | None:
        if "\0" in name:
            return None
        path = Path(os.path.realpath(self.root / name))
        return path if path.is_relative_to(self.root) else None


def _is_entered(folder: str) -> bool:
    return folder == ".well-known" or (folder[0] != "." and folder != "node_modules")


def ancestors(path: str) -> list[str]:
    """The folders above a path, from the top, which is ""."""
    parts = path.split("/")
    return ["/".join(parts[:end]) for end in range(len(parts))] if path else []
