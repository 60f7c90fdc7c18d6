"""Fills in those of the site's settings that nobody has chosen yet."""

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from inkseek.articles.site import MenuItem
from inkseek.importers.pipeline.entries import Entry
from inkseek.importers.records import Post, Site

MENU_SIZE = 5  # in each language


class Proposal:
    def __init__(self, site: Site, code_of: Callable[[str], str]) -> None:
        self._site = site
        self._code_of = code_of
        self._offsets: Counter[float] = Counter()  # from UTC, in hours
        self._pages: dict[str, list[Entry]] = defaultdict(list)

    def add(self, post: Post, entry: Entry) -> None:
        if post.date and (offset := post.date.utcoffset()) is not None:
            self._offsets[offset.total_seconds() / 3600] += 1
        folders = post.path.removeprefix(self._site.folder).strip("/").split("/")[:-1]
        at_the_top = all(self._code_of(folder) == post.lang for folder in folders)
        if post.kind == "page" and post.state == "published" and post.title and at_the_top:
            self._pages[post.lang].append(entry)

    def settings(self, languages: list[str], first_import: bool) -> dict[str, Any]:
        site, address = self._site, urlsplit(self._site.url)
        settings: dict[str, Any] = {
            "titles": self._by_language(site.titles, languages),
            "descriptions": self._by_language(site.descriptions, languages),
            "base_url": address.scheme in ("http", "https") and f"{address.scheme}://{address.netloc}",
            "timezone": site.timezone,
        }
        if first_import:
            settings["timezone"] = site.timezone or self._usual_zone()
            settings["mixed_languages"] = not site.separate_languages
            # Pages are in no list, so that without a menu no link would lead to them.
            settings["menu"] = [
                MenuItem(page.title, page.url, lang if site.separate_languages else "")
                for lang, pages in self._pages.items()
                for page in pages[:MENU_SIZE]
            ]
        return {name: value for name, value in settings.items() if value}

    def _by_language(self, texts: dict[str, str], languages: list[str]) -> dict[str, str]:
        coded = {self._code_of(tag): text for tag, text in reversed(texts.items()) if text}
        own = {lang: text for lang, text in coded.items() if lang in languages}
        return own or dict(zip(languages, filter(None, texts.values()), strict=False))

    def _usual_zone(self) -> str:
        """So that posts show the dates they showed before. These zones' names have the sign reversed."""
        hours = max(self._offsets, key=self._offsets.__getitem__, default=0)
        return f"Etc/GMT{-int(hours):+d}" if hours and hours in range(-12, 15) else ""
