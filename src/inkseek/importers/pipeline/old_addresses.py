"""Decides which post, list or file each of the old site's addresses leads to."""

import re
from urllib.parse import unquote, urlsplit

from inkseek.articles import urls
from inkseek.articles.redirects import source_key
from inkseek.articles.taxonomies import TAXONOMIES
from inkseek.articles.validation import ID, clean_path
from inkseek.errors import BadInput
from inkseek.importers.pipeline.existing import ExistingSite
from inkseek.importers.pipeline.identity import PostStub
from inkseek.importers.pipeline.list_redirects import ListRedirects
from inkseek.importers.report import Remark, Report
from inkseek.messages import Message

TERM_PAGE = re.compile(r"(/[^/]+/)(?:categories|series)/")


class Addresses:
    def __init__(
        self, existing: ExistingSite, lists: ListRedirects, languages: set[str], report: Report
    ) -> None:
        self.redirects: dict[str, str] = {}  # to lists and files; those to posts are their aliases
        self.asked: set[str] = set()  # given to `redirect`, even if an earlier import has added them
        self._existing = existing
        self._lists = lists
        self._languages = languages
        self._report = report
        self._owners: dict[str, PostStub] = {}

    def assign(self, stubs: list[PostStub], folder: str) -> None:
        """Earlier stubs win. `folder` is where the old site lived on its host, if not at the top."""
        for stub in stubs:
            stub.path = self._claim(stub, stub.old_path, main=True) if stub.old_path else ""
        for stub in stubs:
            stub.aliases = tuple(filter(None, (self._claim(stub, alias) for alias in stub.aliases)))
        for stub in stubs:
            # A site that moves to a domain of its own leaves the folder behind.
            bare = [path.removeprefix(folder) for path in (stub.path, *stub.aliases) if folder]
            guessed = (self._claim(stub, path, quiet=True) for path in (*stub.guesses, *filter(None, bare)))
            stub.aliases, stub.guesses = (*stub.aliases, *filter(None, guessed)), ()

    def redirect(self, address: str, url: str) -> None:
        """Lead an old address to a list or a file, unless something else answers there."""
        try:
            key = source_key(_cleaned(address))
        except BadInput:
            return
        self.asked.add(key)
        earlier = self._existing.redirects.get(key)
        if earlier and not _supersedes(url, earlier.target or ""):
            return
        taken = key in self._owners or key in self._existing.paths or self._is_ours(key)
        if not taken and key != source_key(unquote(url)):
            self.redirects.setdefault(key, url)
            if earlier and earlier.target and TERM_PAGE.match(url):
                self.redirect(earlier.target, url)  # the tag's page, which readers may have kept

    def post_at(self, address: str) -> PostStub | None:
        return self._owners.get(source_key(address))

    def url_of(self, address: str) -> str | None:
        """Where an address that is no imported post's leads, if anywhere."""
        key = source_key(address)
        if self._is_ours(key) or key in self._existing.paths or self._lists.has_page(key):
            return urls.encode(address)
        earlier = self._existing.redirects.get(key)
        return self.redirects.get(key) or ((earlier.target or urls.encode(address)) if earlier else None)

    def _claim(self, stub: PostStub, address: str, main: bool = False, quiet: bool = False) -> str:
        try:
            path = _cleaned(address)
            key = source_key(path)
            if self._owners.get(key) is stub:
                return ""
            self._check_free(key, stub, main)
        except BadInput as error:
            if not quiet:
                detail = (
                    Message("{cause}; it is at {url} instead", cause=error, url=urls.article_url(stub.id))
                    if main
                    else Message("{cause}; the alias is left out", cause=error)
                )
                self._report.conflicts.append(Remark(stub.name, detail))
            return ""
        self._owners[key] = stub
        return path

    def _check_free(self, key: str, stub: PostStub, main: bool) -> None:
        if self._is_ours(key) or (main and urls.is_reserved(key, self._languages)):
            raise BadInput(Message("{path} is one of Inkseek's own addresses", path=key))
        holder = self._existing.paths.get(key)
        if not main and not holder and (redirect := self._existing.redirects.get(key)):
            holder = redirect.article_id
        if other := self._owners.get(key):
            raise BadInput(Message("{path} is also the address of {other}", path=key, other=other.name))
        if holder and holder != stub.id:
            article = self._existing.articles[holder]
            # An alias may lead past a pruned article, but no two articles may have one address.
            if main or article.state != "trashed":
                raise BadInput(Message("{path} already belongs to “{title}”", path=key, title=article.title))

    def _is_ours(self, key: str) -> bool:
        # Another system's /result/7 is no permanent link of ours.
        foreign = key.startswith("/result/") and not ID.fullmatch(key.removeprefix("/result/"))
        # Hugo's /en/tags/qa has the shape of ours, but here the tag Q&A is at /en/tags/q&a.
        if (term := re.fullmatch(r"/([^/]+)/([^/]+)/([^/]+)", key)) and (
            term[1] in self._languages and term[2] in TAXONOMIES
        ):
            return self._lists.has_term(*term.groups())
        return "?" not in key and not foreign and urls.is_reserved(key, self._languages)


def _supersedes(url: str, earlier: str) -> bool:
    """Whether the earlier target is this file's older content, or this category's page when it was a tag."""
    both_files = url.startswith("/media/") and earlier.startswith("/media/")
    return both_files or url != earlier == TERM_PAGE.sub(r"\1tags/", url)


def _cleaned(address: str) -> str:
    if "://" in address:
        try:
            parts = urlsplit(address)
        except ValueError:
            raise BadInput(Message("{url} is not a valid address", url=address)) from None
        address = parts.path + (f"?{parts.query}" if parts.query else "")
    return clean_path(address)
