"""The filters that the site's Jinja templates use."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, tzinfo
from itertools import groupby
from typing import Any
from zlib import crc32

from inkseek.articles.model import Article, Card
from inkseek.comments.threads import threads
from inkseek.markup import Heading

INKS = 6  # as many as site.css has
LETTER = re.compile(r"[^\W_]")


def initial(title: str) -> str:
    letter = LETTER.search(title)
    return letter[0].upper() if letter else title[:1]


def ink(id: str) -> int:
    """The colour of an article's card while it has no picture."""
    return crc32(id.encode()) % INKS


def page_numbers(current: int, last: int) -> Iterator[int | None]:
    """The first, the last and the nearby pages, with None for each gap."""
    previous = 0
    for number in sorted({1, last, *range(max(current - 2, 1), min(current + 2, last) + 1)}):
        if number - previous > 1:
            yield number - 1 if number - previous == 2 else None
        yield number
        previous = number


def in_each(languages: Sequence[str], url_in: Callable[[str], str], but: str) -> dict[str, str]:
    return {lang: url_in(lang) for lang in languages if lang != but}


def by_year(cards: Sequence[Card], zone: tzinfo) -> list[tuple[int, list[Card]]]:
    years = groupby(cards, lambda card: card.publish_at.astimezone(zone).year)
    return [(year, list(in_year)) for year, in_year in years]


def last_change(article: Article) -> datetime:
    """A scheduled article is last edited before it comes out."""
    return max(article.updated_at, article.publish_at or article.updated_at)


def is_revised(article: Article, zone: tzinfo) -> bool:
    """Whether it was changed on a later day than it came out."""
    revised, published = article.revised_at, article.publish_at
    return bool(revised and published and revised.astimezone(zone).date() > published.astimezone(zone).date())


def outline(headings: Sequence[Heading]) -> list[tuple[Heading, bool]]:
    """The headings of the two highest levels, each with whether it is of the lower."""
    levels = sorted({heading.level for heading in headings})[:2]
    return [(heading, heading.level != levels[0]) for heading in headings if heading.level in levels]


ALL: list[Callable[..., Any]] = [
    initial,
    ink,
    page_numbers,
    in_each,
    by_year,
    last_change,
    is_revised,
    outline,
    threads,
]
