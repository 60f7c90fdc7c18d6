"""What the author says about the site as a whole. It lives in SQL, so every node agrees."""

from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, select

from inkseek.articles.validation import clean_language
from inkseek.errors import BadInput
from inkseek.messages import Message
from inkseek.store import Follower, Store, Transaction
from inkseek.store.tables.articles import site_settings

TOPIC = "site"


class MenuItem(Struct, frozen=True):
    label: str
    url: str
    lang: str = ""  # shown in every language when empty


class SiteSettings(Struct, frozen=True, forbid_unknown_fields=True):
    languages: tuple[str, ...] = ("en",)  # the first is the default
    mixed_languages: bool = False  # `/` and `/feed.xml` list every language
    titles: dict[str, str] = {}  # by language, as are the next two
    descriptions: dict[str, str] = {}
    footers: dict[str, str] = {}  # Markdown
    menu: tuple[MenuItem, ...] = ()
    snippet: str = ""  # HTML for outside comments or analytics
    base_url: str = ""  # with no final slash
    timezone: str = "UTC"

    @property
    def default_language(self) -> str:
        return self.languages[0]

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    def title(self, lang: str) -> str:
        return self._in_language(self.titles, lang) or "Inkseek"

    def description(self, lang: str) -> str:
        return self._in_language(self.descriptions, lang)

    def footer(self, lang: str) -> str:
        return self._in_language(self.footers, lang)

    def _in_language(self, texts: dict[str, str], lang: str) -> str:
        return texts.get(lang) or texts.get(self.default_language) or next(iter(texts.values()), "")


class Site:
    current: SiteSettings

    def __init__(self, store: Store, follower: Follower) -> None:
        self._store = store
        with follower.lock:
            self._reload()
            follower.subscribe(TOPIC, lambda _keys: self._reload())

    def stored(self) -> dict[str, Any]:
        """Only the settings that were ever set."""
        with self._store.read() as connection:
            return _stored(connection)

    def update(self, **changes: Any) -> None:
        checked = _checked(changes)
        with self._store.write(lock=TOPIC) as transaction:
            _put(transaction, {name: getattr(checked, name) for name in changes})

    def add_languages(self, transaction: Transaction, languages: set[str]) -> None:
        if not languages.issubset(self.current.languages):
            known = _checked(_stored(transaction.connection)).languages
            _put(transaction, {"languages": [*known, *sorted(languages.difference(known))]})

    def _reload(self) -> None:
        values = self.stored()
        if override := self._store.settings.base_url:
            values["base_url"] = override
        self.current = _checked(values)


def _stored(connection: Connection) -> dict[str, Any]:
    return dict(connection.execute(select(site_settings.c.name, site_settings.c.value)).all())


def _put(transaction: Transaction, values: dict[str, Any]) -> None:
    transaction.upsert(site_settings, [{"name": name, "value": value} for name, value in values.items()])
    transaction.log(TOPIC)


def _checked(values: dict[str, Any]) -> SiteSettings:
    try:
        site = msgspec.convert(msgspec.to_builtins(values), SiteSettings)
    except msgspec.ValidationError as error:
        raise BadInput(f"Wrong site setting: {error}") from None
    try:
        ZoneInfo(site.timezone)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise BadInput(
            Message("{zone!r} is not a time zone; use a name such as Asia/Shanghai", zone=site.timezone)
        ) from None
    if site.base_url and not site.base_url.startswith(("http://", "https://")):
        raise BadInput("base_url must start with http:// or https://")
    if not site.languages:
        raise BadInput("A site needs at least one language")
    languages = tuple(dict.fromkeys(map(clean_language, site.languages)))
    return msgspec.structs.replace(site, languages=languages, base_url=site.base_url.rstrip("/"))
