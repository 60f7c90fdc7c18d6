"""Where a post's links and pictures lead now."""

import posixpath
import re
from contextlib import suppress
from functools import cache
from urllib.parse import SplitResult, parse_qsl, unquote, urljoin, urlsplit

from inkseek.articles import urls
from inkseek.importers.model import REFERENCE, OldSite, Post, host_of
from inkseek.importers.pipeline.assets import SourceAssets, is_media
from inkseek.importers.pipeline.identity import PostStub
from inkseek.importers.pipeline.link_syntax import move_links
from inkseek.importers.pipeline.old_addresses import Addresses
from inkseek.importers.report import Remark, Report

FRONT_PAGE = Post(key="", title="", body="")  # stands for the place of the links in a site's settings


class LinkResolver:
    def __init__(
        self, stubs: list[PostStub], addresses: Addresses, assets: SourceAssets, site: OldSite
    ) -> None:
        self._named = {name: stub for stub in reversed(stubs) for name in stub.names}
        self._named |= {stub.key: stub for stub in stubs}
        self._addresses = addresses
        self._assets = assets
        self._folder, self._hosts = site.folder, site.hosts
        # Liquid's users write the site's folder before a reference.
        self._reference = re.compile(rf"(?:{re.escape(site.folder)}/?)?{REFERENCE}([\w%./~-]*)", re.ASCII)

    def rewrite(self, post: Post, report: Report) -> None:
        """Changes the body, the cover and the canonical address, and reports what leads nowhere."""
        dead: dict[str, None] = {}

        @cache
        def move(url: str) -> str | None:
            if (found := self.follow(url, post)) is None:
                dead[url] = None
            return None if found == url else found

        if REFERENCE in post.body:
            post.body = self._reference.sub(self._referred, post.body)
        post.body = move_links(post.body, move)
        post.cover = move(post.cover) or post.cover
        if post.canonical:
            post.canonical = self.follow(post.canonical, post) or post.canonical
        for url in dead:
            remarks = report.missing_images if is_media(url) or url == post.cover else report.broken_links
            remarks.append(Remark(post.name, unquote(url)))
        if post.cover in dead and "//" not in post.cover:
            post.cover = ""  # a card looks better with no picture than with a broken one

    def follow(self, url: str, post: Post = FRONT_PAGE) -> str | None:
        """Where a link in this post leads now, or None if nowhere. One to another site stays as it is."""
        url = self._reference.sub(self._referred, url)
        with suppress(ValueError):  # which no browser could follow either
            if not self._is_internal(parts := urlsplit(url)):
                return url
            if found := self._under_bases(parts, post) or self._find(parts, post):
                return found + (f"#{parts.fragment}" if parts.fragment else "")
            if remote := [base for base in post.picture_bases if "//" in base and _is_shown(parts)]:
                return f"{remote[0]}/{url.lstrip('/')}"
        return None

    def _referred(self, reference: re.Match[str]) -> str:
        stub = self._named.get(unquote(reference[1]))
        return stub.url if stub else reference[1]

    def _is_internal(self, url: SplitResult) -> bool:
        if url.scheme not in ("", "http", "https"):
            return False
        if not url.netloc:
            return bool(url.path or url.query)
        # Beside a site in a folder, there may be others on the same host.
        within = f"{unquote(url.path)}/".startswith(f"{self._folder}/") or is_media(url.path)
        return within and host_of(url.geturl()) in self._hosts

    def _under_bases(self, url: SplitResult, post: Post) -> str | None:
        bases = (base for base in post.picture_bases if "//" not in base and _is_shown(url))
        moved = (url._replace(path=f"{base}/{url.path.lstrip('/')}") for base in bases)
        return next(filter(None, (self._find(each, post) for each in moved)), None)

    def _find(self, url: SplitResult, post: Post) -> str | None:
        written = unquote(url.path).replace("\\", "/")  # as editors on Windows write them
        relative = not url.netloc and not written.startswith("/")
        if relative and written and (found := self._beside(post, written)):
            return found
        page = urls.encode(unquote(post.path)) if relative and post.path else "/"
        path = unquote(urljoin(page, url.path))
        # Themes put the site's folder before addresses, and read a picture's from the top.
        paths = [path, self._folder + path]
        if relative and is_media(written):
            paths.append(f"{self._folder}/{written}")
        for candidate in dict.fromkeys(paths):
            if found := self._at(candidate, url.query, post):
                return found
        if is_media(path) and (
            found := self._assets.download(url.geturl() if url.netloc else urls.encode(path))
        ):
            return self._with_old_address(found, path, post)
        return None

    def _beside(self, post: Post, relative: str) -> str | None:
        """The post or the file that a link names by its place in the source."""
        for folder in post.folders:
            if stub := self._named.get(posixpath.normpath(posixpath.join(folder, relative))):
                return stub.url
        return self._assets.beside(post.folders, relative, post.public)

    def _at(self, path: str, query: str, post: Post) -> str | None:
        for address in (*(f"{path}?{name}={value}" for name, value in parse_qsl(query)), path):
            if stub := self._addresses.post_at(address):
                return stub.url if stub.public or not post.public else None
        if url := self._assets.served_at(path, post.public):
            return self._with_old_address(url, path, post)
        url = self._addresses.url_of(path)
        return f"{url}?{query}" if url and query and not url.startswith("/media/") else url

    def _with_old_address(self, url: str, path: str, post: Post) -> str:
        if post.public:
            self._addresses.redirect(urls.encode(path), url)
        return url


def _is_shown(url: SplitResult) -> bool:
    return not url.netloc and is_media(url.path) and not url.path.lower().endswith(".pdf")
