"""An article and its translations are a family. Outside the trash, each has a language of its own."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import Connection, select

from inkseek.articles.model import Article
from inkseek.errors import Conflict
from inkseek.messages import Message
from inkseek.store.database import batched
from inkseek.store.tables.articles import articles


class Relative(NamedTuple):
    lang: str
    title: str


class FamilyLanguages:
    """Who has which language in some families, as one transaction changes them."""

    def __init__(self, connection: Connection, families: Iterable[str]) -> None:
        self._families: defaultdict[str, dict[str, Relative]] = defaultdict(dict)
        query = select(articles.c.family, articles.c.id, articles.c.lang, articles.c.title)
        for batch in batched(families):
            outside_trash = query.where(articles.c.family.in_(batch), articles.c.status != "trashed")
            for family, id, lang, title in connection.execute(outside_trash):
                self._families[family][id] = Relative(lang, title)

    def refusal(self, old: Article | None, new: Article) -> Conflict | None:
        """Only a new clash is refused, so two that already share a language can still be edited."""
        present = self._families[new.family]
        for id, arriving in self._arrivals(old, new).items():
            if id not in present or present[id].lang != arriving.lang:
                for other in present.values():
                    if other.lang == arriving.lang:
                        return Conflict(
                            Message(
                                "“{title}” is already the version in this language. "
                                "Move it to the trash first, or choose another language.",
                                title=other.title,
                            )
                        )
        return None

    def record(self, old: Article | None, new: Article) -> None:
        arrivals = self._arrivals(old, new)
        for id in (new.id, *arrivals):
            self._families[(old or new).family].pop(id, None)
        self._families[new.family] |= arrivals

    def _arrivals(self, old: Article | None, new: Article) -> dict[str, Relative]:
        """The article, and its translations too if it was an original and joins another family."""
        along = self._families[old.family] if old and old.family == old.id != new.family else {}
        own = {} if new.status == "trashed" else {new.id: Relative(new.lang, new.title)}
        return {id: each for id, each in along.items() if id != new.id} | own
