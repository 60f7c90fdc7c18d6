"""The ways in which posts are grouped. One group, such as the tag "Python", is a term of its taxonomy.

Each taxonomy has a page of its terms at /{lang}/{taxonomy}/, and each term has a list of posts and a feed.
"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from msgspec import Struct

from inkseek.articles.bylines import listed_names

if TYPE_CHECKING:
    from inkseek.articles.model import Article


class Taxonomy(Struct, frozen=True):
    terms_of: Callable[["Article"], Sequence[str]]
    oldest_first: bool = False


TAXONOMIES = {
    "tags": Taxonomy(lambda article: article.tags),
    "categories": Taxonomy(lambda article: article.categories),
    "series": Taxonomy(lambda article: article.series, oldest_first=True),
    "authors": Taxonomy(lambda article: listed_names(article.author)),
}
