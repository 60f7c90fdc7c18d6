"""What the page cache needs of the site's theme."""

from collections.abc import Sequence
from typing import Protocol

from inkseek.articles.model import Article, Card


class Renderer(Protocol):
    fingerprint: str

    def headers(self) -> dict[str, str]: ...
    def article_page(self, article: Article, root: str) -> tuple[str, str]: ...
    def card_set(self, cards: Sequence[Card], lang: str, root: str) -> str: ...
    def sidebar(self, cards: Sequence[Card], lang: str, root: str) -> str: ...
