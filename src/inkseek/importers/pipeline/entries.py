"""The little that stays in memory of each post, and which article it is."""

from base64 import urlsafe_b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256

from inkseek.articles.urls import article_url, path_key
from inkseek.articles.validation import ID
from inkseek.importers.pipeline.history import History
from inkseek.importers.records import Post


@dataclass(slots=True, eq=False)
class Entry:
    key: str
    name: str
    title: str
    lang: str
    public: bool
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
    def of(cls, post: Post) -> "Entry":
        lists = tuple(post.aliases), tuple(post.guesses), tuple(post.names)
        relatives = post.translation_key, post.translation_of
        return cls(
            post.key, post.name, post.title, post.lang, post.public, post.path, *lists, *relatives, post.id
        )


def identify(entries: list[Entry], form: str, blog: str, history: History) -> None:
    """Give each its origin, and the id of the article that an earlier import made of it, or a new one."""
    prefix = f"{form}|{_digest(blog)}|"
    for entry in entries:
        entry.origin = prefix + _digest(entry.key)
    present = {history.ids.get(entry.origin) for entry in entries}
    for entry in entries:
        if known := history.ids.get(entry.origin) or _renamed(entry, prefix, history, present):
            entry.id = known
            present.add(known)
        elif not ID.fullmatch(entry.id):
            entry.id = _digest(entry.origin)


def _renamed(entry: Entry, prefix: str, history: History, present: set[str | None]) -> str | None:
    """The article at the same address, if only the file's name or only the blog's has changed since."""
    owner = history.paths.get(path_key(entry.old_path)) if entry.old_path else None
    if owner in present or not (earlier := history.imported.get(owner or "")):
        return None
    same_post = (
        earlier.origin.endswith(f"|{_digest(entry.key)}") and history.titles[owner or ""] == entry.title
    )
    return owner if same_post or earlier.origin.startswith(prefix) else None


def pair_translations(entries: list[Entry]) -> None:
    """The first with each translation key is the original of the others."""
    originals: dict[str, Entry] = {}
    for entry in entries:
        if entry.translation_key:
            original = originals.setdefault(entry.translation_key, entry)
            if original.lang != entry.lang:
                entry.translation_of = original.id


def _digest(text: str) -> str:
    """Twenty characters, as an article's id has."""
    return urlsafe_b64encode(sha256(text.encode(errors="replace")).digest()[:15]).decode()
