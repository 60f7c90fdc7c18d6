"""What the sections above a page mean for it: values handed down, and parts of its address."""

import posixpath
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

from inkseek.errors import BadInput
from inkseek.importers.files import frontmatter
from inkseek.importers.files.folder import Folder, ancestors
from inkseek.importers.files.frontmatter import Table
from inkseek.importers.post_fields import Fields, plain_name
from inkseek.importers.sources.hugo.config import Language, lowered
from inkseek.importers.sources.hugo.content import ContentTree, HugoPage
from inkseek.importers.sources.hugo.permalinks import PermalinkParts, matches
from inkseek.messages import Message

NOT_VALUES = {"cascade", "target", "params"}
# Hugo does not look for these under `params`, where they could otherwise undo a cascade.
NOT_PARAMS = {"draft", "build", "headless", "url", "slug", "outputs", "sites"}


class Sections:
    def __init__(self, folder: Folder, content: ContentTree) -> None:
        self._folder = folder
        self._content = content
        self.front_matter = cache(self._front_matter)

    def inherited(self, page: HugoPage, own: Table) -> Table:
        """The page's front matter with what cascades add: the nearest section's first rule comes first."""
        language = page.language
        above = (self.front_matter(language, path).get("cascade") for path in reversed(ancestors(page.path)))
        tables = [own]
        for rules in filter(None, (lowered(own).get("cascade"), *above, language.get("cascade"))):
            for rule in rules if isinstance(rules, list) else [rules]:
                if matches(Fields(Fields(rule).get("target") or {}), page.kind, page.path, language):
                    tables.append(rule)
        found: dict[str, tuple[str, Any]] = {}
        for table in tables:
            for name, value in _entries(table):
                found.setdefault(plain_name(name), (name, value))
        return dict(found.values())

    def locate(self, place: PermalinkParts) -> PermalinkParts:
        """A top folder is always a section; a deeper one only with an _index file."""
        steps = [*ancestors(place.path)[1:], place.path]
        deepest, titles, slugs = "", [], []
        for path in steps if place.kind == "section" else steps[:-1]:
            name, table = posixpath.basename(path), self.front_matter(place.language, path)
            slugs.append(str(table.get("slug") or name))
            if "/" not in path or self._content.section(place.language, path):
                deepest = path
                titles.append(str(table.get("slug") or table.get("title") or name))
        if place.kind != "section":
            slugs.append(posixpath.basename(place.path))
        sections = tuple(deepest.split("/"))
        return replace(place, sections=sections, section_slugs=tuple(titles), slugged_path="/".join(slugs))

    def _front_matter(self, language: Language, path: str) -> Table:
        if not (section := self._content.section(language, path)):
            return {}
        try:
            return dict(lowered(frontmatter.split(self._folder.read(section.file))[0] or {}))
        except BadInput as error:
            raise BadInput(
                Message(
                    "{file}, which may hold it back, is unreadable: {error}", file=section.file, error=error
                )
            ) from None


def _entries(table: Table) -> Iterator[tuple[str, Any]]:
    """Its own keys, then those under `params`, as if they were its own too."""
    yield from ((name, value) for name, value in table.items() if plain_name(name) not in NOT_VALUES)
    if isinstance(params := Fields(table).get("params"), dict):
        for name, value in params.items():
            yield f"params.{name}" if plain_name(name) in NOT_PARAMS else name, value
