"""What a Jekyll site's configuration says about each of its files."""

import posixpath
from dataclasses import dataclass
from fnmatch import fnmatchcase

from inkseek.importers.fields import Fields, texts
from inkseek.importers.files.frontmatter import Table
from inkseek.importers.sources.jekyll.permalinks import STYLES

EXCLUDED = ("gemfiles", "vendor")


@dataclass(frozen=True)
class File:
    inside: str  # its path in the site's source folder
    collection: str  # posts, drafts, one of the site's own, or pages
    categories: list[str]  # the folders above `_posts`
    path: str  # in its collection, without the extension

    @property
    def is_post(self) -> bool:
        return self.collection in ("posts", "drafts")


class Config(Fields):
    def classify(self, inside: str) -> File | None:
        """None for layouts, includes, data and the built site."""
        parts = inside.removeprefix(f"{self.text('collections_dir')}/").split("/")
        for at, part in enumerate(parts[:-1]):
            declared = at == 0 and part.startswith("_") and part[1:] in (self.get("collections") or ())
            if declared or part in ("_posts", "_drafts"):
                return File(inside, part[1:], parts[:at], posixpath.splitext("/".join(parts[at + 1 :]))[0])
            if part.startswith("_"):
                break
        included = [name.strip("/") for name in texts(self.get("include"))]
        if all(part in included for part in parts if part.startswith("_")):
            return File(inside, "pages", [], posixpath.splitext(inside)[0])
        return None

    def excludes(self, file: File) -> bool:
        return any(_covers(pattern, file) for pattern in (*EXCLUDED, *texts(self.get("exclude"))))

    def is_output(self, file: File) -> bool:
        return file.collection in ("posts", "pages") or bool(
            self.flag(f"collections.{file.collection}.output")
        )

    def defaults(self, file: File) -> Table:
        """The most specific scope wins: a longer path, then a named type."""
        kinds = ("", file.collection, file.collection.removesuffix("s"), "posts" if file.is_post else "")
        found: list[tuple[int, bool, int, Table]] = []
        for rule in map(Fields, self.get("defaults") or []):
            path, kind = rule.text("scope.path"), rule.text("scope.type")
            if kind in kinds and (path in ("", ".", "/") or _covers(path, file)):
                found.append((len(path), bool(kind), len(found), rule.get("values") or {}))
        return {key: value for *_, values in sorted(found) for key, value in values.items()}

    def pattern(self, file: File) -> str:
        if own := self.text(f"collections.{file.collection}.permalink"):
            return own
        style = self.text("permalink") or "date"
        pattern = STYLES.get(style, style)
        if file.is_post:
            return pattern
        ending = next((ending for ending in ("/", ":output_ext") if pattern.endswith(ending)), "")
        if file.collection != "pages":
            return f"/:collection/:path{ending}"
        return "/:path/" if posixpath.basename(file.path) == "index" else f"/:path/:basename{ending}"


def _covers(pattern: str, file: File) -> bool:
    pattern = pattern.removeprefix("./").strip("/")
    return fnmatchcase(file.inside, pattern) or fnmatchcase(file.inside, f"{pattern}/*")
