"""An article as it is written, as it is stored, and as a list shows it."""

import secrets
from datetime import datetime
from typing import Literal

from msgspec import Struct

from inkseek.articles import urls
from inkseek.markup import Heading

Status = Literal["draft", "published", "unlisted", "trashed"]
# What the status amounts to now: a published or unlisted article is "scheduled" until its time.
State = Literal["draft", "scheduled", "published", "unlisted", "trashed"]
Kind = Literal["post", "page"]  # a page stands alone: searchable, but in no list, feed or recommendation

PUBLIC: tuple[State, ...] = ("published", "unlisted")


def new_id() -> str:
    return secrets.token_urlsafe(15)


def state_of(status: Status, publish_at: datetime | None, now: datetime) -> State:
    return "scheduled" if status in PUBLIC and publish_at and publish_at > now else status


class ArticleInput(Struct, kw_only=True, forbid_unknown_fields=True):
    title: str
    body: str = ""  # Markdown
    lang: str = ""  # the site's default language when empty
    status: Status = "draft"
    kind: Kind = "post"
    subtitle: str = ""
    summary: str = ""
    cover: str = ""
    author: str = ""
    tags: list[str] = []
    categories: list[str] = []
    series: list[str] = []
    pinned: bool = False  # first on the home page
    path: str = ""
    link: str = ""  # what a link post points at
    publish_at: datetime | None = None  # the moment of first publishing when empty
    revised_at: datetime | None = None  # the "Updated" date that readers see
    translation_of: str | None = None
    canonical: str = ""  # the address that search engines should credit, if not the article's own
    noindex: bool = False  # asks search engines to leave it out
    feed_id: str = ""  # its id in the old blog's feed, so that feed readers do not show it as new


class Article(ArticleInput, kw_only=True):
    id: str
    version: int
    state: State
    family: str  # shared with its translations
    was_public: bool
    updated_at: datetime  # of its last save, whatever that changed
    views: int
    intro: str  # the summary, or else the start of the text
    picture: str  # the cover, or else the first image
    html: str
    toc: list[Heading]
    text: str
    minutes: int
    markup_version: int  # of the renderer that made `html`

    @property
    def url(self) -> str:
        return urls.article_url(self.id, self.path)

    def as_input(self) -> ArticleInput:
        return ArticleInput(**{name: getattr(self, name) for name in ArticleInput.__struct_fields__})


class Card(Struct, frozen=True):
    id: str
    title: str
    url: str
    publish_at: datetime
    views: int
    cover: str
    intro: str
    lang: str = ""
    tags: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    pinned: bool = False
