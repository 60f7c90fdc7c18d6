"""Who gets each old address."""

import re
from urllib.parse import urlsplit

from inkseek.articles import urls
from inkseek.articles.redirects import source_key
from inkseek.articles.validation import ID, clean_path
from inkseek.errors import BadInput
from inkseek.importers.pipeline.entries import Entry
from inkseek.importers.pipeline.history import History
from inkseek.importers.pipeline.lists import Lists
from inkseek.importers.report import Remark, Report


class Addresses:
    def __init__(self, history: History, lists: Lists, languages: set[str], report: Report) -> None:
        self.redirects: dict[str, str] = {}  # to lists and files; those to posts are their aliases
        self._history = history
        self._lists = lists
        self._languages = languages
        self._report = report
        self._owners: dict[str, Entry] = {}

    def assign(self, entries: list[Entry], folder: str) -> None:
        """Earlier entries win. `folder` is where the old site lived on its host, if not at the top."""
        for entry in entries:
            entry.path = self._claim(entry, entry.old_path, main=True) if entry.old_path else ""
        for entry in entries:
            entry.aliases = tuple(filter(None, (self._claim(entry, alias) for alias in entry.aliases)))
        for entry in entries:
            # A site that moves to a domain of its own leaves the folder behind.
            bare = [path.removeprefix(folder) for path in (entry.path, *entry.aliases) if folder]
            guessed = (self._claim(entry, path, quiet=True) for path in (*entry.guesses, *filter(None, bare)))
            entry.aliases, entry.guesses = (*entry.aliases, *filter(None, guessed)), ()

    def redirect(self, address: str, url: str) -> None:
        """Lead an old address to a list or a file, unless something else answers there."""
        try:
            key = source_key(_cleaned(address))
        except BadInput:
            return
        earlier = self._history.redirects.get(key)
        replaceable = not earlier or (
            url.startswith("/media/") and (earlier.target or "").startswith("/media/")
        )
        if replaceable and not (key in self._owners or key in self._history.paths or self._is_ours(key)):
            self.redirects.setdefault(key, url)

    def post_at(self, address: str) -> Entry | None:
        return self._owners.get(source_key(address))

    def url_of(self, address: str) -> str | None:
        """Where an address that is no imported post's leads, if anywhere."""
        key = source_key(address)
        if self._is_ours(key) or key in self._history.paths:
            return urls.encode(address)
        earlier = self._history.redirects.get(key)
        return self.redirects.get(key) or ((earlier.target or urls.encode(address)) if earlier else None)

    def _claim(self, entry: Entry, address: str, main: bool = False, quiet: bool = False) -> str:
        try:
            path = _cleaned(address)
            key = source_key(path)
            if self._owners.get(key) is entry:
                return ""
            self._check_free(key, entry, main)
        except BadInput as error:
            if not quiet:
                outcome = (
                    f"it is at {urls.article_url(entry.id)} instead" if main else "the alias is left out"
                )
                self._report.conflicts.append(Remark(entry.name, f"{error}; {outcome}"))
            return ""
        self._owners[key] = entry
        return path

    def _check_free(self, key: str, entry: Entry, main: bool) -> None:
        if self._is_ours(key) or (main and urls.is_reserved(key, self._languages)):
            raise BadInput(f"{key} is one of Inkseek's own addresses")
        holder = self._history.paths.get(key)
        if not main and not holder and (redirect := self._history.redirects.get(key)):
            holder = redirect.article_id
        if other := self._owners.get(key):
            raise BadInput(f"{key} is also the address of {other.name}")
        if holder not in (None, entry.id):
            raise BadInput(f"{key} already belongs to the article {holder}")

    def _is_ours(self, key: str) -> bool:
        # Another system's /result/7 is no permanent link of ours.
        foreign = key.startswith("/result/") and not ID.fullmatch(key.removeprefix("/result/"))
        # Hugo's /en/tags/qa has the shape of ours, but here the tag Q&A is at /en/tags/q&a.
        if (tag := re.fullmatch(r"/([^/]+)/tags/([^/]+)", key)) and tag[1] in self._languages:
            return self._lists.has_tag(tag[1], tag[2])
        return "?" not in key and not foreign and urls.is_reserved(key, self._languages)


def _cleaned(address: str) -> str:
    if "://" in address:
        try:
            parts = urlsplit(address)
        except ValueError:
            raise BadInput(f"{address} is not a valid address") from None
        address = parts.path + (f"?{parts.query}" if parts.query else "")
    return clean_path(address)
