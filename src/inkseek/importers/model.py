"""What every source yields."""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal
from urllib.parse import quote, unquote, urlsplit

from inkseek.articles.model import PUBLIC, Kind, State, Status, state_of
from inkseek.articles.site import Friend, MenuItem, SocialLink
from inkseek.comments.model import Comment

ListKind = Literal["home", "archive", "tags", "tag", "feed", "sitemap", "search", "friends"]
REFERENCE = "inkseek-post:"


def host_of(url: str) -> str:
    return urlsplit(url).netloc.lower().removeprefix("www.")


def site_url(typed: str) -> str:
    """Configurations often lack the scheme, and the host would then be taken for a folder."""
    return re.sub(r"^(?://)?(?=[\w-]+(?:\.[\w-]+)+(?:[:/]|$)|localhost\b)", "https://", typed.strip())


def reference(name: str, fragment: str = "") -> str:
    """A link to the post that has this as its key or among its `names`. The pipeline fills in the address."""
    return REFERENCE + quote(name) + (f"#{quote(fragment)}" if fragment else "")


@dataclass(kw_only=True)
class Post:
    key: str  # the same in every export of the blog: a file's path, or a database's id
    title: str
    body: str  # Markdown, with the old site's links
    label: str = ""  # what the report calls it, if not by its key
    kind: Kind = "post"
    status: Status = "published"
    lang: str = ""
    date: datetime | None = None
    updated: datetime | None = None
    revised_at: datetime | None = None  # the pipeline takes it from `updated`, except in an export of ours
    tags: list[str] = field(default_factory=list)
    subtitle: str = ""
    summary: str = ""
    cover: str = ""
    author: str = ""
    path: str = ""  # percent-encoded or not, like the aliases
    aliases: list[str] = field(default_factory=list)
    guesses: list[str] = field(default_factory=list)  # may have led here: taken if free, and never reported
    link: str = ""  # the page elsewhere that this post only points to
    feed_id: str = ""  # what the old site's feed called it, so that readers do not show it as new
    names: list[str] = field(default_factory=list)  # see `reference`
    folders: list[str] = field(default_factory=list)  # where the files it links to relatively are
    picture_bases: list[str] = field(default_factory=list)  # what a theme put before its pictures
    categories: list[str] = field(default_factory=list)
    series: list[str] = field(default_factory=list)
    pinned: bool = False
    canonical: str = ""  # where it was first published, if elsewhere
    noindex: bool = False
    translation_key: str = ""
    translation_of: str = ""  # the id of its original, where the source has our ids
    id: str = ""
    views: int = 0
    comments: list[Comment] = field(default_factory=list)
    comments_open: bool | None = None  # None if the source does not say

    @property
    def name(self) -> str:
        return self.label or self.key

    @property
    def state(self) -> State:
        return state_of(self.status, self.date, datetime.now(UTC))

    @property
    def public(self) -> bool:
        return self.state in PUBLIC


@dataclass(frozen=True)
class Listing:
    """What an old address that was no post showed."""

    kind: ListKind
    lang: str = ""
    tag: str = ""
    year: int = 0
    taxonomy: str = "tags"  # or "categories", "series" or "authors", for the kinds "tag" and "tags"


@dataclass(kw_only=True)
class OldSite:
    """The old site as a whole. A source may add to it while it yields its posts."""

    url: str = ""  # with the folder it lived in, if any
    file_hosts: set[str] = field(default_factory=set)  # other hosts that served its own files
    titles: dict[str, str] = field(default_factory=dict)  # by language; "" stands for all
    descriptions: dict[str, str] = field(default_factory=dict)
    lang: str = ""  # of the posts that name none
    separate_languages: bool = False
    timezone: str = ""
    listings: dict[str, Listing] = field(default_factory=dict)
    paging: str = "page"  # as in /tags/tea/page/2/
    page_size: int = 10
    mounts: list[tuple[str, str]] = field(default_factory=list)  # address prefix, folder with its files
    files: dict[str, str] = field(default_factory=dict)  # address -> a file that was public there
    uploads: list[str] = field(default_factory=list)  # addresses of files that a folder may have
    unlinked: list[str] = field(default_factory=list)  # files to store though they had no address
    withheld: set[str] = field(default_factory=set)  # never published, even if a public post links one
    # The pipeline follows the addresses in the next ones as it does a post's links.
    menu: list[MenuItem] = field(default_factory=list)  # the top-level pages when empty
    logo: str = ""
    favicon: str = ""
    sharing_picture: str = ""
    friends: list[Friend] = field(default_factory=list)
    social_links: list[SocialLink] = field(default_factory=list)
    footers: dict[str, str] = field(default_factory=dict)  # Markdown, by language as the titles are
    root_files: dict[str, str] = field(default_factory=dict)  # texts by address, such as /robots.txt
    settings: dict[str, Any] = field(default_factory=dict)  # other `SiteSettings`, taken as they are

    @property
    def folder(self) -> str:
        """Where it lived on its host, with no final slash."""
        return unquote(urlsplit(self.url).path).rstrip("/")

    @property
    def hosts(self) -> set[str]:
        return {host_of(self.url), *self.file_hosts} - {""}
