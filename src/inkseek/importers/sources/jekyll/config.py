"""What a Jekyll site's configuration says about each of its files."""

import posixpath
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase

from wcmatch import glob

from inkseek.importers.files.folder import ancestors
from inkseek.importers.files.frontmatter import Table
from inkseek.importers.post_fields import Fields, flag, merged, texts
from inkseek.importers.sources.jekyll.permalinks import STYLES

ALWAYS_EXCLUDED = [
    "gemfiles",
    "Gemfile",
    *(f"vendor/{name}/" for name in ("bundle", "cache", "gems", "ruby")),
]
SPECIAL_STARTS = (".", "_", "#", "~")
OLD_TYPES = {"page": "pages", "post": "posts", "draft": "drafts"}


@dataclass(frozen=True)
class File:
    inside: str  # its path in the site's source folder
    collection: str  # posts, drafts, one of the site's own, or pages
    categories: list[str]  # the folders above `_posts`
    entry: str  # its path in its collection
    excluded: bool

    @property
    def is_post(self) -> bool:
        return self.collection in ("posts", "drafts")

    @property
    def path(self) -> str:
        return posixpath.splitext(self.entry)[0]


@dataclass(frozen=True)
class Default:
    """One entry of `defaults`."""

    prefixes: tuple[str, ...]  # of the paths that it applies to
    type: str | None
    values: Table
    rank: tuple[int, bool]  # a longer path wins, then a named type


class Config:
    def __init__(self, settings: Fields, names: list[str]) -> None:
        """`names` are the paths of all the files in the source folder."""
        self._settings = settings
        self._included = texts(settings.get("include"))
        excluded = (*texts(settings.get("exclude")), *ALWAYS_EXCLUDED)
        self._excluded = [pattern for pattern in excluded if pattern not in self._included]
        self._destination = posixpath.relpath(
            settings.text("destination") or "_site", settings.text("source") or "."
        )
        self._container = f"{settings.text('collections_dir')}/".lstrip("/")
        rules = (Fields(rule) for rule in settings.get("defaults") or () if isinstance(rule, dict))
        self._defaults = [
            self._default(rule, names) for rule in rules if isinstance(rule.get("values"), dict)
        ]

    def classify(self, inside: str) -> File | None:
        """None for layouts, includes, data and the built site."""
        parts = inside.split("/")
        folders = ancestors(inside)
        if self._destination in folders:
            return None
        for at, part in enumerate(parts[:-1]):
            above, entry = "/".join([*parts[:at], ""]), "/".join(parts[at + 1 :])
            if part in ("_posts", "_drafts"):
                excluded = not above.startswith(self._container) or self._hides_on_the_way(folders[at], True)
                categories = above.removeprefix(self._container).split("/")[:-1]
                return File(inside, part[1:], categories, entry, excluded or self._hides(above + part, entry))
            if above == self._container and part[0] == "_" and part[1:] in self._collections:
                return File(inside, part[1:], [], entry, self._hides(part, entry))
        excluded = inside not in self._included and self._hides_on_the_way(inside, False)
        return None if excluded and inside[0] == "_" else File(inside, "pages", [], inside, excluded)

    def is_output(self, file: File) -> bool:
        return file.collection in ("posts", "pages") or bool(
            self._settings.flag(f"collections.{file.collection}.output")
        )

    def defaults(self, file: File) -> Table:
        if file.collection != "pages":
            types = (file.collection, "posts") if file.is_post else (file.collection,)
            return _combined(self._applying(file.inside.removeprefix(self._container), types))
        # A page looks each key up by itself, and never `published`.
        rules = self._applying(file.inside, ("pages",))
        keys = dict.fromkeys(key for rule in rules for key in rule.values if key != "published")
        return {key: _combined(rule for rule in rules if key in rule.values)[key] for key in keys}

    def publishes_as_it_is(self, file: File, address: str) -> bool:
        """For a file with no front matter. Jekyll matches a default's scope with its address."""
        types = (file.collection,) if file.collection != "pages" else ()
        return self.is_output(file) and is_published(_combined(self._applying(address.lstrip("/"), types)))

    def pattern(self, file: File) -> str:
        if own := self._settings.text(f"collections.{file.collection}.permalink"):
            return own
        style = self._settings.text("permalink") or "date"
        pattern = STYLES.get(style, style)
        if file.is_post:
            return pattern
        endings = ("/", ":output_ext") if style != "weekdate" else ()
        ending = next((ending for ending in endings if pattern.endswith(ending)), "")
        if file.collection != "pages":
            return f"/:collection/:path{ending}"
        return "/:path/" if posixpath.basename(file.path) == "index" else f"/:path/:basename{ending}"

    @property
    def _collections(self) -> Iterable[str]:
        """A list of names, or a table with each one's settings."""
        declared = self._settings.peek("collections")
        return declared if isinstance(declared, dict) else texts(self._settings.get("collections"))

    def _hides_on_the_way(self, path: str, is_folder: bool) -> bool:
        """Outside collections, Jekyll goes down one folder at a time and judges each name."""
        steps = [*ancestors(path)[1:], path] if path else []
        return any(self._hides(*posixpath.split(step), is_folder or step != path) for step in steps)

    def _hides(self, folder: str, entry: str, is_folder: bool = False) -> bool:
        """Within a collection an entry is a whole path, so the folders in its middle are never judged."""
        names = (entry, posixpath.basename(entry))
        if entry.endswith(".") or any(_matches(self._included, name) for name in names):
            return entry.endswith(".")
        path = posixpath.join(folder, entry)
        excluded = _matches(self._excluded, path) or (is_folder and f"{path}/" in self._excluded)
        return excluded or entry.endswith("~") or any(name.startswith(SPECIAL_STARTS) for name in names)

    def _default(self, rule: Fields, names: list[str]) -> Default:
        path, type = rule.text("scope.path"), rule.get("scope.type")
        found = [path]
        if "*" in path:
            folders = {f"{folder}/" for name in names for folder in ancestors(name) if folder}
            found = glob.globfilter([*names, *folders], path, flags=glob.GLOBSTAR | glob.BRACE)
            found = [name.rstrip("/") for name in found]
        prefixes = tuple(name.removeprefix(self._container) for name in found)
        rank = len(path.removeprefix("/")), type is not None
        return Default(prefixes, OLD_TYPES.get(type, type), rule.get("values"), rank)

    def _applying(self, path: str, types: tuple[str, ...]) -> list[Default]:
        return [
            rule for rule in self._defaults if rule.type in (None, *types) and path.startswith(rule.prefixes)
        ]


def is_published(table: Table) -> bool:
    """An empty `published:` withholds a file too."""
    return (value := table.get("published", True)) is not None and flag(value) is not False


def _combined(rules: Iterable[Default]) -> Table:
    values: Table = {}
    best = (0, False)
    for rule in rules:
        values = merged(values, rule.values) if rule.rank >= best else merged(rule.values, values)
        best = max(best, rule.rank)
    return values


def _matches(patterns: list[str], path: str) -> bool:
    """By any start of the path, so that `private` covers `private-notes.md`. A * also matches slashes."""
    patterns = [pattern.removeprefix("/") for pattern in patterns]
    return any(path.startswith(pattern) or fnmatchcase(path, pattern) for pattern in patterns)
