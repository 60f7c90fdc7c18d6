"""What the author says about the site as a whole. It lives in SQL, so every node agrees."""

import re
from typing import Any, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, select

from inkseek import limits
from inkseek.articles import urls
from inkseek.articles.bylines import Profile, check_profile
from inkseek.articles.validation import WEB_ADDRESS, clean_language, clean_path
from inkseek.errors import BadInput
from inkseek.messages import Message
from inkseek.settings import check_base_url
from inkseek.store import Follower, Store, Transaction
from inkseek.store.tables.articles import site_settings

TOPIC = "site"
COLOUR = re.compile(r"#[0-9a-fA-F]{6}")
ROOT_FILE = re.compile(r"/\.well-known/.*[^/]|/[^/]+\.\w+")


class MenuItem(Struct, frozen=True):
    label: str
    url: str
    lang: str = ""  # shown in every language when empty


class SocialLink(Struct, frozen=True):
    label: str
    url: str


class Friend(Struct, frozen=True):
    name: str
    url: str
    description: str = ""
    avatar: str = ""  # shown only if it is on this site
    group: str = ""  # a heading on the page of links


class SiteSettings(Struct, frozen=True, forbid_unknown_fields=True):
    languages: tuple[str, ...] = ("en",)  # the first is the default
    mixed_languages: bool = False  # `/` and `/feed.xml` list every language
    titles: dict[str, str] = {}  # by language, as are the next two
    descriptions: dict[str, str] = {}
    footers: dict[str, str] = {}  # Markdown
    menu: tuple[MenuItem, ...] = ()
    snippet: str = ""  # HTML at the end of every page, as for analytics
    head_snippet: str = ""  # HTML in every page's <head>
    post_snippet: str = ""  # HTML under posts only, as for outside comments
    comments: Literal["off", "moderated", "open"] = "off"  # an "open" site shows them without approval
    base_url: str = ""  # with no final slash
    timezone: str = "UTC"
    logo: str = ""  # the URL of a picture, as are the next three
    favicon: str = ""
    sharing_picture: str = ""  # for pages that have no picture of their own
    home_picture: str = ""  # behind the title, in the layout "cover"
    accent: str = ""  # a colour, as #rrggbb
    home_layout: Literal["list", "cards", "cover"] = "list"
    social_links: tuple[SocialLink, ...] = ()
    friends: tuple[Friend, ...] = ()
    profiles: tuple[Profile, ...] = ()  # of the people in bylines
    root_files: dict[str, str] = {}  # texts by path, such as /robots.txt or /.well-known/security.txt

    @property
    def default_language(self) -> str:
        return self.languages[0]

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @property
    def snippets(self) -> str:
        return self.head_snippet + self.snippet + self.post_snippet

    def title(self, lang: str) -> str:
        return self._in_language(self.titles, lang) or "Inkseek"

    def description(self, lang: str) -> str:
        return self._in_language(self.descriptions, lang)

    def footer(self, lang: str) -> str:
        return self._in_language(self.footers, lang)

    def profile(self, name: str) -> Profile:
        """An empty one for a name that has none."""
        key = urls.tag_key(name)
        return next((each for each in self.profiles if urls.tag_key(each.name) == key), Profile(name))

    def bio(self, name: str, lang: str) -> str:
        return self._in_language(self.profile(name).bios, lang)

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
        checked = checked_changes(changes)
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


def put_profile(transaction: Transaction, old_name: str, profile: Profile) -> None:
    """Replace the profile of `old_name`. One with no name only removes it."""
    replaced = {urls.tag_key(old_name), urls.tag_key(profile.name)}
    profiles = _checked(_stored(transaction.connection)).profiles
    kept = [each for each in profiles if urls.tag_key(each.name) not in replaced]
    _put(transaction, {"profiles": msgspec.to_builtins([*kept, profile] if profile.name else kept)})


def _stored(connection: Connection) -> dict[str, Any]:
    return dict(connection.execute(select(site_settings.c.name, site_settings.c.value)).all())


def _put(transaction: Transaction, values: dict[str, Any]) -> None:
    transaction.upsert(site_settings, [{"name": name, "value": value} for name, value in values.items()])
    transaction.log(TOPIC)


def checked_changes(changes: dict[str, Any]) -> SiteSettings:
    """Stricter than reading, since whatever is stored must still open."""
    site = _checked(changes)
    check_base_url(site.base_url)
    for profile in site.profiles:
        check_profile(profile)
    return site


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
    if not site.languages:
        raise BadInput(Message("A site needs at least one language"))
    languages = tuple(dict.fromkeys(map(clean_language, site.languages)))
    _check_appearance(site)
    return msgspec.structs.replace(
        site,
        languages=languages,
        base_url=site.base_url.rstrip("/"),
        root_files={clean_root_path(path): text for path, text in site.root_files.items()},
    )


def _check_appearance(site: SiteSettings) -> None:
    if site.accent and not COLOUR.fullmatch(site.accent):
        raise BadInput(Message("{colour!r} is not a colour such as #0f6a70.", colour=site.accent[:50]))
    for url in filter(None, (site.logo, site.favicon, site.home_picture)):
        if not urls.is_local(url):
            raise BadInput(Message("{url!r} is not on this site. Upload the picture instead.", url=url[:200]))
    addresses = [
        *filter(None, (site.logo, site.favicon, site.home_picture, site.sharing_picture)),
        *(link.url for link in site.social_links if not link.url.startswith("mailto:")),
        *(friend.url for friend in site.friends),
    ]
    for url in addresses:
        if not WEB_ADDRESS.fullmatch(url):
            raise BadInput(
                Message("{url!r} is not an address that starts with https:// or /.", url=url[:200])
            )
    if sum(map(len, site.root_files.values())) > limits.ROOT_FILES_CHARS:
        raise BadInput(
            Message("The root files may hold {most:,} characters in all.", most=limits.ROOT_FILES_CHARS)
        )


def clean_root_path(typed: str) -> str:
    path = clean_path(typed)
    if not ROOT_FILE.fullmatch(path) or (urls.is_reserved(path, ()) and path != "/robots.txt"):
        raise BadInput(
            Message("{path} cannot be a root file. Use a name such as /ads.txt or /.well-known/x.", path=path)
        )
    return path
