"""Turns the site's own URLs into ones that work under a path prefix, or from another site."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from html import escape, unescape
from urllib.parse import urlencode, urljoin

from markupsafe import Markup

from inkseek.articles import urls
from inkseek.articles.site import SiteSettings
from inkseek.media import thumbnail_url
from inkseek.web.site.assets import Assets

# Bodies are sanitised, so every attribute is quoted in the same way and every other "<" is escaped.
TAG = re.compile(r'<[a-z]+ (?:[^">]++|"[^"]*+")*+>')
ATTRIBUTE = re.compile(r' ([\w:-]+)="([^"]*+)"')
CANDIDATE = re.compile(r"(?:^|(?<=, ))\S+")


@dataclass(frozen=True)
class Links:
    """A template's `links`."""

    site: SiteSettings
    assets: Assets
    root: str  # where the site is mounted, or empty
    request_base: str = ""  # stands in for a missing base_url

    def to(self, url: str) -> str:
        return under(self.root, url)

    def absolute(self, url: str) -> str:
        return under(self.site.base_url or self.request_base or self.root, url)

    def asset(self, name: str) -> str:
        return self.to(self.assets.url(name))

    def thumbnail(self, url: str) -> str:
        return self.to(thumbnail_url(url))

    def srcset(self, candidates: str) -> str:
        return _each_candidate(candidates, self.to)

    def home(self, lang: str) -> str:
        """The canonical URL of a language's first page, which the methods above can take."""
        at_root = lang == self.site.default_language and not self.site.mixed_languages
        return urls.home_url(None if at_root else lang)

    def start(self, lang: str) -> str:
        """Where a reader of that language begins."""
        return urls.home_url() if self.site.mixed_languages else self.home(lang)

    def body(self, html: str) -> Markup:
        return Markup(_rewrite(html, self.to) if self.root else html)

    def portable(self, link: str, url: str) -> str:
        """The whole URL of a link on the page at `url`, however relative it is."""
        return _joined(self.absolute(url), self.absolute(link))

    def portable_body(self, html: str, url: str) -> str:
        """The body of the article at `url`, for a feed reader."""
        return _rewrite(html, lambda link: self.portable(link, url))


def with_query(url: str, parameters: dict[str, object], **changes: object) -> str:
    """`url` with those of the parameters that say something."""
    merged = parameters | changes
    said = {name: value for name, value in merged.items() if value and (name, value) != ("page", 1)}
    return f"{url}?{urlencode(said, doseq=True)}" if said else url


def under(base: str, url: str) -> str:
    """One of the site's own URLs, with `base` before it. Any other comes back as it is."""
    return base + url if urls.is_local(url) else url


def _joined(base: str, link: str) -> str:
    try:
        return urljoin(base, link)
    except ValueError:
        return link


def _each_candidate(srcset: str, change: Callable[[str], str]) -> str:
    return CANDIDATE.sub(lambda url: change(url[0]), srcset)


def _rewrite(html: str, change: Callable[[str], str]) -> str:
    def attribute(match: re.Match[str]) -> str:
        name, value = match[1], unescape(match[2])
        if name in ("href", "src", "poster"):
            return f' {name}="{escape(change(value))}"'
        if name == "srcset":
            return f' srcset="{escape(_each_candidate(value, change))}"'
        return match[0]

    return TAG.sub(lambda tag: ATTRIBUTE.sub(attribute, tag[0]), html)
