"""A Hugo site's menus, from its configuration and from its pages' front matter."""

from collections.abc import Callable

from inkseek.articles.site import MenuItem, SocialLink
from inkseek.importers.model import OldSite, Post
from inkseek.importers.post_fields import Fields, count, texts
from inkseek.importers.sources.hugo.config import Language

MAIN_MENUS = ("main", "header", "navbar", "nav")


class Menus:
    def __init__(self) -> None:
        self._items: list[tuple[int, str, str, Language]] = []  # weight, label, address

    def add_page(self, post: Post, fields: Fields, language: Language) -> None:
        """A page says `menu: main`, or `menu: {main: {weight: 2}}`."""
        for key in ("menu", "menus"):
            named = fields.peek(key)
            for menu in set(MAIN_MENUS).intersection(named if isinstance(named, dict) else texts(named)):
                fields.get(key)
                label = fields.text(f"{key}.{menu}.name") or fields.text("linktitle") or post.title
                weight = _weight(fields.text(f"{key}.{menu}.weight") or fields.text("weight"))
                self._items.append((weight, label, post.path, language))

    def add_configured(self, site: OldSite, language: Language, find_page: Callable[[str], str]) -> None:
        for entry in next(filter(None, (_entries(language, menu) for menu in MAIN_MENUS)), []):
            url = (
                find_page(page)
                if (page := entry.text("pageref"))
                else _in_language(entry.text("url"), language)
            )
            self._items.append((_weight(entry.text("weight")), _label(entry), url, language))
        site.social_links += [
            SocialLink(_label(each), each.text("url")) for each in _entries(language, "social")
        ]

    def items(self, by_language: bool) -> list[MenuItem]:
        ordered = sorted(self._items, key=lambda item: (item[0] == 0, *item[:2]))  # no weight comes last
        return [
            MenuItem(label, url, language.tag if by_language else "")
            for _, label, url, language in ordered
            if label and url and language.enabled
        ]


def _entries(language: Language, menu: str) -> list[Fields]:
    found = language.get(f"menus.{menu}") or language.get(f"menu.{menu}")
    return [Fields(entry) for entry in found or () if isinstance(entry, dict)]


def _label(entry: Fields) -> str:
    return entry.text("name") or entry.text("title") or entry.text("identifier")


def _weight(text: str) -> int:
    return -count(text[1:]) if text.startswith("-") else count(text)


def _in_language(url: str, language: Language) -> str:
    """Themes put the language's prefix before an address that lacks it."""
    if not url or ":" in url or url.startswith(("//", "#")):
        return url.lstrip("#") and url
    path = f"/{url.lstrip('/')}"
    return (
        path
        if not language.prefix or path.startswith(f"/{language.prefix}/")
        else f"/{language.prefix}{path}"
    )
