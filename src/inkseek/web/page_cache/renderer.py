"""What the page cache needs of the site's theme."""

from collections.abc import Sequence
from typing import Protocol

from inkseek.articles.model import Article, Card

# The id of the comment form. A page that has one is sent with the time, which `signed_time` marks up.
COMMENT_FORM = "ink-comment-form"


class Renderer(Protocol):
    fingerprint: str

    def headers(self) -> dict[str, str]: ...
    def article_page(self, article: Article, root: str) -> tuple[str, str]: ...
    def signed_time(self) -> str: ...
    def card_set(self, cards: Sequence[Card], lang: str, root: str) -> str: ...
    def sidebar(self, cards: Sequence[Card], lang: str, root: str) -> str: ...
