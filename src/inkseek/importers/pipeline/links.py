"""Points a post's links and pictures at where things are now."""

import posixpath
import re
from html import escape, unescape
from urllib.parse import SplitResult, parse_qsl, unquote, urljoin, urlsplit

from inkseek.articles import urls
from inkseek.errors import BadInput
from inkseek.importers import markdown
from inkseek.importers.pipeline.addresses import Addresses
from inkseek.importers.pipeline.assets import Assets, is_media
from inkseek.importers.pipeline.downloads import Downloader, host_of
from inkseek.importers.pipeline.entries import Entry
from inkseek.importers.records import REFERENCE, Post, Site
from inkseek.importers.report import Remark, Report

# Before the address, and the address. A picture's may hold spaces, as many renderers allow.
INLINE = (
    r"""(\]\([ \t]*+)(<[^<>\n]*+>|[^\s()"'<]++(?: [^\s()"']++){1,8}+(?=\))|(?:[^\s()]++|\([^\s()]*+\))++)"""
)
DEFINITION = r"(^ {0,3}\[[^\]^\n][^\]\n]{0,200}+\]:[ \t]*+)(<[^<>\n]*+>|\S++)(?=[ \t]*+(?:$|[\"'(]))"
MARKDOWN_LINK = re.compile(f"{INLINE}|{DEFINITION}", re.M)
ELEMENT = re.compile(r"<(?:a|img|video|audio|source|track)\s[^<>]*+>", re.I)
ATTRIBUTE = re.compile(r"""(?<=\s)(src|href|poster|srcset) ?= ?("[^"]*+"|'[^']*+'|[^\s>]++)""", re.I)


class Links:
    def __init__(
        self,
        entries: list[Entry],
        addresses: Addresses,
        assets: Assets,
        site: Site,
        report: Report,
        download: bool,
    ) -> None:
        self._named = {name: entry for entry in reversed(entries) for name in entry.names}
        self._named |= {entry.key: entry for entry in entries}
        self._addresses = addresses
        self._assets = assets
        self._report = report
        self._site_url = site.url
        self._folder = unquote(urlsplit(site.url).path).rstrip("/")
        self._hosts = {host_of(site.url), *site.file_hosts}
        self._downloader = Downloader(self._hosts) if download else None
        self._downloaded: dict[str, str | None] = {}

    def rewrite(self, post: Post) -> None:
        """Changes the body and the cover, and reports what leads nowhere."""
        missing: dict[str, bool] = {}  # address -> whether it is a picture's

        def moved(url: str, shown: bool) -> str | None:
            try:
                found = self._resolve(urlsplit(url), post, shown)
            except ValueError:  # no browser could follow it either
                found = None
            if found is None:
                missing[url] = shown
                return url.removeprefix(REFERENCE) if url.startswith(REFERENCE) else None
            return found or None

        def in_markdown(match: re.Match[str]) -> str:
            before, written = match[1] or match[3], match[2] or match[4]
            url = unescape(re.sub(r"\\([^\w\s])", r"\1", written.strip("<>")))
            if " " in written and written[0] != "<" and not is_media(url):
                return match[0]
            found = moved(url, is_media(url)) or (url if " " in url else None)
            return before + markdown.destination(found) if found else match[0]

        def in_attribute(match: re.Match[str]) -> str:
            name, url = match[1].lower(), unescape(match[2].strip("\"'")).strip()
            if name == "srcset":  # ours are made afresh from `src`
                return (
                    ""
                    if not url.startswith(("http", "//")) or any(h and h in url for h in self._hosts)
                    else match[0]
                )
            found = moved(url, name != "href" and is_media(url))
            return f'{name}="{escape(found)}"' if found else match[0]

        def in_prose(text: str) -> str:
            text = MARKDOWN_LINK.sub(in_markdown, text)
            return ELEMENT.sub(lambda element: ATTRIBUTE.sub(in_attribute, element[0]), text)

        post.body = markdown.outside_code(post.body, in_prose)
        if post.cover:  # a card looks better with no picture than with a broken one
            post.cover = moved(post.cover, True) or (post.cover if "//" in post.cover else "")
        for url, shown in missing.items():
            found = self._report.missing_images if shown else self._report.broken_links
            found.append(Remark(post.name, unquote(url.removeprefix(REFERENCE))))

    def _resolve(self, url: SplitResult, post: Post, shown: bool) -> str | None:
        """The new URL; "" for one that needs no change; None if it leads nowhere."""
        fragment = f"#{url.fragment}" if url.fragment else ""
        written = unquote(url.path)
        if f"{url.scheme}:" == REFERENCE:
            return _url(self._named.get(written), fragment)
        outside = url.netloc and host_of(url.geturl()) not in self._hosts
        if outside or url.scheme not in ("", "http", "https") or not (written or url.netloc or url.query):
            return ""
        relative = not url.netloc and not written.startswith("/")
        if relative and written:
            for folder in post.folders:
                if entry := self._named.get(posixpath.normpath(posixpath.join(folder, written))):
                    return _url(entry, fragment)
            if found := self._assets.beside(post.folders, written):
                return found + fragment
        path = (
            unquote(urljoin(urls.encode(unquote(post.path)) or "/", url.path)) if relative else written or "/"
        )
        path = posixpath.normpath("/" + path.lstrip("/")).rstrip("/") + "/" * path.endswith("/")
        # Themes put the site's folder before addresses, and read a cover's from the top.
        paths = [path, self._folder + path, *[f"{self._folder}/{written}"] * (relative and shown)]
        for path in dict.fromkeys(paths):
            if found := self._at(path, url.query, fragment, post):
                return found
        if url.netloc and not path.startswith(f"{self._folder}/") and not shown:
            return ""  # another site on the same host
        return self._download(url, paths[0], post) if self._downloader and (shown or is_media(path)) else None

    def _at(self, path: str, query: str, fragment: str, post: Post) -> str | None:
        for address in (*(f"{path}?{name}={value}" for name, value in parse_qsl(query)), path):
            if entry := self._addresses.post_at(address):
                return _url(entry, fragment)
        if url := self._assets.served_at(path):
            self._keep_address(path, url, post)
            return url + fragment
        if path == "/" and query:
            return f"/?{query}{fragment}"
        url = self._addresses.url_of(path)
        return url and url + (f"?{query}" if query and not url.startswith("/media/") else "") + fragment

    def _download(self, url: SplitResult, path: str, post: Post) -> str | None:
        assert self._downloader
        address = urljoin(self._site_url or "https:", url.geturl() if url.netloc else urls.encode(path))
        if address not in self._downloaded:
            self._downloaded[address] = None
            try:
                self._downloaded[address] = self._assets.add(path, self._downloader.fetch(address))
            except BadInput as error:
                self._report.note(address, f"not downloaded: {error}")
        if found := self._downloaded[address]:
            self._keep_address(path, found, post)
        return found

    def _keep_address(self, path: str, url: str, post: Post) -> None:
        if post.public:
            self._addresses.redirect(urls.encode(path), url)


def _url(target: Entry | None, fragment: str) -> str | None:
    return urls.article_url(target.id, target.path) + fragment if target else None
