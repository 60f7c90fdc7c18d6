"""What the sections above a page mean for it: values handed down, and parts of its address."""

import posixpath
from dataclasses import replace
from functools import cache

from inkseek.errors import BadInput
from inkseek.importers.files import frontmatter
from inkseek.importers.files.folder import Folder, ancestors
from inkseek.importers.files.frontmatter import Table
from inkseek.importers.sources.hugo.config import Language, lowered
from inkseek.importers.sources.hugo.content import Content, Page
from inkseek.importers.sources.hugo.permalinks import Place, matches


class Sections:
    def __init__(self, folder: Folder, content: Content) -> None:
        self._folder = folder
        self._content = content
        self.front_matter = cache(self._front_matter)

    def cascade(self, page: Page) -> Table:
        language = page.language
        handed: Table = {}
        tables = (language.settings, *(self.front_matter(language, path) for path in ancestors(page.path)))
        for rules in (table["cascade"] for table in tables if table.get("cascade")):
            for rule in map(lowered, rules if isinstance(rules, list) else [rules]):
                if matches(rule.get("target") or rule.get("_target") or {}, "page", page.path, language):
                    handed |= (rule.get("params") or {}) | rule
        return handed

    def locate(self, place: Place) -> Place:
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
            raise BadInput(f"{section.file}, which may hold it back, is unreadable: {error}") from None
