"""Keeps a small stub of each post in memory, and matches it with the article of an earlier import."""

from base64 import urlsafe_b64encode
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from urllib.parse import unquote

from inkseek.articles.redirects import source_key
from inkseek.articles.urls import article_url
from inkseek.articles.validation import ID
from inkseek.importers.model import Post
from inkseek.importers.pipeline.existing import ExistingSite, StoredArticle


@dataclass(slots=True, eq=False)
class PostStub:
    key: str
    name: str
    title: str
    lang: str
    public: bool
    date: datetime | None
    old_path: str
    aliases: Sequence[str]
    guesses: Sequence[str]
    names: Sequence[str]
    translation_key: str
    translation_of: str
    id: str
    origin: str = ""
    path: str = ""  # the old one, unless that is taken

    @property
    def url(self) -> str:
        return article_url(self.id, self.path)

    @classmethod
    def of(cls, post: Post) -> "PostStub":
        return cls(
            key=post.key,
            name=post.name,
            title=post.title,
            lang=post.lang,
            public=post.public,
            date=post.date,
            old_path=post.path,
            aliases=tuple(post.aliases),
            guesses=tuple(post.guesses),
            names=tuple(post.names),
            translation_key=post.translation_key,
            translation_of=post.translation_of,
            id=post.id,
        )


class Identities:
    """Matches one blog's posts with the articles that earlier imports made of them."""

    def __init__(self, form: str, blog: str, existing: ExistingSite) -> None:
        self._prefix = f"{form}|{_digest(blog)}|"
        self._nameless_prefix = f"{form}|{_digest('')}|"
        self._existing = existing
        self._matched: set[str] = set()

    def origin(self, key: str) -> str:
        return self._prefix + _digest(key)

    def assign(self, stubs: list[PostStub]) -> None:
        """Give each its origin, and the id of its earlier article or a new one. Surer signs go first."""
        for stub in stubs:
            stub.origin = self.origin(stub.key)
        unmatched = self._match((stub, self._by_latest_origin(stub)) for stub in stubs)
        unmatched = self._match((stub, self._existing.ids.get(stub.origin)) for stub in unmatched)
        unmatched = self._match((stub, self._by_address(stub, [stub.old_path])) for stub in unmatched)
        unmatched = self._match((stub, self._by_address(stub, stub.aliases)) for stub in unmatched)
        unmatched = self._match((stub, self._from_nameless_blog(stub)) for stub in unmatched)
        dated = {(each.title, each.lang, each.publish_at): each.id for each in self.left_over() if each.title}
        unmatched = self._match((stub, dated.get((stub.title, stub.lang, stub.date))) for stub in unmatched)
        for stub in unmatched:
            if not ID.fullmatch(stub.id):
                stub.id = _digest(stub.origin)
                while stub.id in self._matched:  # a new file has the name that a renamed one had
                    stub.id = _digest(stub.id)

    def left_over(self) -> list[StoredArticle]:
        """The articles from this blog that none of its posts has matched."""
        return [
            self._existing.articles[id]
            for id, earlier in self._existing.imported.items()
            if earlier.origin.startswith(self._prefix)
            and id in self._existing.articles
            and id not in self._matched
        ]

    def _match(self, guesses: Iterable[tuple[PostStub, str | None]]) -> list[PostStub]:
        """Gives the posts that are still without an article."""
        unmatched = []
        for stub, id in guesses:
            if id and id not in self._matched:
                stub.id = id
                self._matched.add(id)
            else:
                unmatched.append(stub)
        return unmatched

    def _by_latest_origin(self, stub: PostStub) -> str | None:
        id = self._existing.ids.get(stub.origin)
        return id if id and self._existing.imported[id].origin == stub.origin else None

    def _from_nameless_blog(self, stub: PostStub) -> str | None:
        """The same file and title, imported before without the blog's configuration."""
        id = self._existing.ids.get(self._nameless_prefix + _digest(stub.key), "")
        return (
            id if id in self._existing.articles and self._existing.articles[id].title == stub.title else None
        )

    def _by_address(self, stub: PostStub, addresses: Sequence[str]) -> str | None:
        """The article at one of these, if only the file's name or only the blog's has changed since."""
        for address in filter(None, addresses):
            id = self._existing.paths.get(source_key(unquote(address)), "")
            if id in self._matched or not (earlier := self._existing.imported.get(id)):
                continue
            same_key = earlier.origin.endswith(f"|{_digest(stub.key)}")
            if earlier.origin.startswith(self._prefix) or (
                same_key and self._existing.articles[id].title == stub.title
            ):
                return id
        return None


def pair_translations(stubs: list[PostStub]) -> None:
    """The first with each translation key is the original of the others."""
    originals: dict[str, PostStub] = {}
    for stub in stubs:
        if stub.translation_key:
            original = originals.setdefault(stub.translation_key, stub)
            if original.lang != stub.lang:
                stub.translation_of = original.id


def _digest(text: str) -> str:
    """Twenty characters, as an article's id has."""
    return urlsafe_b64encode(sha256(text.encode(errors="replace")).digest()[:15]).decode()
