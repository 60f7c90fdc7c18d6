"""The folders that make up a Hugo site's `content`, `static` and `assets`, and which of their files count."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from inkseek.importers.files.folder import Folder, ancestors
from inkseek.importers.post_fields import Fields, texts
from inkseek.importers.sources.hugo import globs
from inkseek.importers.sources.hugo.config import Language, is_for_everyone

DIRECTORY_SETTINGS = {"content": "contentdir", "static": "staticdir", "assets": "assetdir"}


@dataclass(frozen=True)
class Mount:
    source: str  # a folder or a file
    place: str  # below `content`, `static` or `assets`
    lang: str = ""
    patterns: tuple[str, ...] = ()  # each starts with a slash, after any "! "
    ignored: tuple[str, ...] = ()  # regular expressions
    is_public: bool = True
    mount_points: frozenset[str] = frozenset()  # the places of all mounts, and the folders above those

    def files(self, folder: Folder) -> Iterator[tuple[str, str, bool]]:
        """Each file, with its place and whether Hugo sees it."""
        if folder.file(self.source):
            yield self.source, self.place, self.is_public
            return
        for name in folder.walk(self.source):
            path = posixpath.relpath(name, self.source)
            yield name, posixpath.join(self.place, path), self.is_public and self._takes(f"/{path}")

    def _takes(self, path: str) -> bool:
        """A folder that is left out takes its files with it."""
        folders = ancestors(path)[2:]
        steps = (f"/{self.source}{step}" for step in (*folders, path))
        if any(re.search(pattern, step) for step in steps for pattern in self.ignored):
            return False
        return all(map(self._enters, folders)) and globs.selects(list(self.patterns), path)

    def _enters(self, folder: str) -> bool:
        """The folders on the way to a wanted file are wanted too, as are those on the way to any mount."""
        if f"{self.place}{folder}".lstrip("/") in self.mount_points:
            return True
        patterns = []
        for pattern in self.patterns:
            patterns += [pattern] if pattern.startswith(globs.NOT) else [pattern, *ancestors(pattern)[2:]]
        return globs.selects(patterns, folder)


def mounts(folder: Folder, language: Language, component: str) -> list[Mount]:
    """Where two have a file at the same place, the earlier one's counts."""
    ignored = tuple(texts(language.get("ignorefiles"))) if component != "static" else ()
    found = []
    for mount in map(Fields, language.get("module.mounts") or []):
        top, _, place = mount.text("target").strip("/").partition("/")
        if top == component:
            lang = "".join(texts(mount.get("lang") or mount.get("sites.matrix.languages"))[:1]).lower()
            source = posixpath.normpath(mount.text("source"))
            found.append(
                Mount(source, place, lang, _patterns(mount), ignored, is_for_everyone(mount, language))
            )
    if found:
        places = [each.place for each in found if folder.has_folder(each.source) or folder.file(each.source)]
        points = frozenset(step for place in places for step in (place, *ancestors(place)))
        return [replace(each, mount_points=points) for each in found]
    folders = texts(language.get(DIRECTORY_SETTINGS[component])) or [component]
    return [Mount(posixpath.normpath(name), "", language.key, (), ignored) for name in folders]


def _patterns(mount: Fields) -> tuple[str, ...]:
    """`includeFiles` and `excludeFiles` are the older spelling of `files`."""
    older = [
        *(globs.NOT + each for each in texts(mount.get("excludefiles"))),
        *texts(mount.get("includefiles")),
    ]
    patterns = []
    for written in texts(mount.get("files")) or older:
        sign = globs.NOT * written.startswith(globs.NOT)
        pattern = "/" + written.removeprefix(globs.NOT).removeprefix("/")
        patterns.append(sign + pattern)
        if sign and "/**/" in pattern:  # versions differ on whether this stands for no folder too
            patterns.append(sign + pattern.replace("/**/", "/"))
    return tuple(patterns)
