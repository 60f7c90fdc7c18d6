"""Fills in those of the site's settings that its owner has not chosen, and reports each."""

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote, urlsplit

import msgspec

from inkseek.articles.site import MenuItem, Site, SiteSettings
from inkseek.errors import BadInput
from inkseek.importers.model import Post
from inkseek.importers.pipeline.identity import PostStub
from inkseek.importers.pipeline.link_resolver import LinkResolver
from inkseek.importers.pipeline.link_syntax import move_links
from inkseek.importers.report import Remark, Report
from inkseek.importers.sources.source import Source
from inkseek.messages import Message, message_of

MENU_SIZE = 5  # pages in each language, where the old site configured no menu
SHOWN_CHARS = 200  # of a setting's value in the report


class ProposedSettings:
    """The settings that would make this site like the old one."""

    def __init__(self, source: Source, code_of: Callable[[str], str]) -> None:
        self._site = source.site
        self._report = source.report
        self._code_of = code_of
        self._offsets: Counter[float] = Counter()  # from UTC, in hours
        self._pages: dict[str, list[PostStub]] = defaultdict(list)

    def add(self, post: Post, stub: PostStub) -> None:
        if post.date and (offset := post.date.utcoffset()) is not None:
            self._offsets[offset.total_seconds() / 3600] += 1
        folders = post.path.removeprefix(self._site.folder).strip("/").split("/")[:-1]
        at_the_top = all(self._code_of(folder) == post.lang for folder in folders)
        if post.kind == "page" and post.state == "published" and post.title and at_the_top:
            self._pages[post.lang].append(stub)

    def settings(self, languages: list[str], links: LinkResolver, first_import: bool) -> dict[str, Any]:
        site, address = self._site, urlsplit(self._site.url)

        def follow(setting: str, url: str) -> str:
            if url and not (found := links.follow(url)):
                self._report.broken_links.append(Remark(setting, unquote(url)))
                return ""
            return url and str(found)

        footers = {tag: move_links(text, links.follow) for tag, text in site.footers.items()}
        settings: dict[str, Any] = {
            "titles": self._by_language(site.titles, languages),
            "descriptions": self._by_language(site.descriptions, languages),
            "footers": self._by_language(footers, languages),
            "base_url": address.scheme in ("http", "https") and f"{address.scheme}://{address.netloc}",
            "timezone": site.timezone or (first_import and self._usual_zone()),
            "menu": [
                MenuItem(item.label, url, self._code_of(item.lang))
                for item in site.menu
                if (url := follow("menu", item.url))
            ]
            or (first_import and self._menu_of_pages()),
            "logo": follow("logo", site.logo),
            "favicon": follow("favicon", site.favicon),
            "sharing_picture": follow("sharing_picture", site.sharing_picture),
            "social_links": [
                msgspec.structs.replace(link, url=url)
                for link in site.social_links
                if (url := follow("social_links", link.url))
            ],
            "friends": [
                msgspec.structs.replace(friend, avatar=follow("friends", friend.avatar))
                for friend in site.friends
            ],
            "root_files": site.root_files,
        }
        settings = {name: value for name, value in (settings | site.settings).items() if value}
        return settings | ({"mixed_languages": not site.separate_languages} if first_import else {})

    def _menu_of_pages(self) -> list[MenuItem]:
        """Pages are in no list, so that without a menu no link would lead to them."""
        return [
            MenuItem(page.title, page.url, lang if self._site.separate_languages else "")
            for lang, pages in self._pages.items()
            for page in pages[:MENU_SIZE]
        ]

    def _by_language(self, texts: dict[str, str], languages: list[str]) -> dict[str, str]:
        coded = {self._code_of(tag): text for tag, text in reversed(texts.items()) if text}
        own = {lang: text for lang, text in coded.items() if lang in languages}
        return own or dict(zip(languages, filter(None, texts.values()), strict=False))

    def _usual_zone(self) -> str:
        """So that posts show the dates they showed before. These zones' names have the sign reversed."""
        hours = max(self._offsets, key=self._offsets.__getitem__, default=0)
        return f"Etc/GMT{-int(hours):+d}" if hours and hours in range(-12, 15) else ""


def apply_settings(site: Site, proposed: dict[str, Any], report: Report, *, first_import: bool) -> None:
    """A saved setting stays. Only the first import fills a blank one: later, its owner has cleared it."""
    saved, defaults = site.stored(), _plain(SiteSettings())
    for name, value in _plain(proposed).items():
        blank = first_import and saved.get(name) in ("", [], {})
        if name == "languages" and name in saved:
            value, blank = list(dict.fromkeys((*saved[name], *value))), True
        if name in saved and value == saved[name]:
            continue
        if name in saved and not blank:
            detail = Message("the old site has: {value}", value=_shown(value))
            report.kept_settings.append(Remark(name, detail))
            continue
        try:
            if not report.dry_run:
                site.update(**{name: value})
        except BadInput as error:
            report.kept_settings.append(Remark(name, message_of(error)))
        else:
            if value != saved.get(name, defaults.get(name)):
                report.settings.append(Remark(name, _shown(value)))


def _plain(settings: object) -> dict[str, Any]:
    """As the store gives them back: with lists for tuples, and tables for structs."""
    return msgspec.json.decode(msgspec.json.encode(settings), type=dict[str, Any])


def _shown(value: object) -> str:
    if isinstance(value, list):  # of languages, or of links that each begin with their label
        value = ", ".join(next(iter(item.values())) if isinstance(item, dict) else item for item in value)
    elif isinstance(value, dict):  # of texts by language, or of files by address
        value = ", ".join(key if key.startswith("/") else f"{text} ({key})" for key, text in value.items())
    elif isinstance(value, bool):
        return Message("on") if value else Message("off")
    text = " ".join(str(value).split())
    return text if len(text) <= SHOWN_CHARS else f"{text[:SHOWN_CHARS]}…"
