"""The site's addresses. A path is decoded text; a URL is percent-encoded and ready for a link."""

import re
import unicodedata
from collections.abc import Collection
from urllib.parse import quote

from inkseek.articles.taxonomies import TAXONOMIES

OWN_ROUTE = re.compile(
    r"/|/(admin|api|_inkseek)(/.*)?|/result/[^/]+|/media/[0-9a-f]{20}(/.*)?"
    r"|/(search|healthz|metrics|feed\.xml|robots\.txt|sitemap(-\d+)?\.xml)"
)
LANGUAGE_ROUTE = re.compile(r"/([^/]+)(/feed\.xml|/tags(/[^/]+)?|/archive(/\d{4})?)?")

# These answer only if they have something to list, so an article or a redirect may have such an address.
OPTIONAL_ROUTE = re.compile(rf"/([^/]+)/(links|({'|'.join(TAXONOMIES)})(/[^/]+(/feed\.xml)?)?)")


def encode(path: str) -> str:
    return quote(path, safe="/:@,+=!$*")


def is_local(url: str) -> bool:
    return url.startswith("/") and not url.startswith("//")


def path_key(path: str) -> str:
    """One spelling for all that name the same address: with or without a final slash or `index.html`."""
    return unicodedata.normalize("NFC", path).removesuffix("/index.html").rstrip("/") or "/"


def is_reserved(path: str, languages: Collection[str]) -> bool:
    """Whether one of Inkseek's own routes answers at this path."""
    key = path_key(path)
    in_language = LANGUAGE_ROUTE.fullmatch(key)
    return bool(OWN_ROUTE.fullmatch(key) or (in_language and in_language[1] in languages))


def is_own_page(path: str, languages: Collection[str]) -> bool:
    """Whether the path is reserved, or is that of a list such as a category's."""
    optional = OPTIONAL_ROUTE.fullmatch(path_key(path))
    return is_reserved(path, languages) or bool(optional and optional[1] in languages)


def tag_key(tag: str) -> str:
    """What a tag or other term is called in an address. Case and width make no difference."""
    key = re.sub(r"[\s/\\]+", "-", unicodedata.normalize("NFKC", tag).casefold().strip())
    return key if key.strip(".") else f"_{key}"  # a browser would read "." and ".." as folders


def article_url(id: str, path: str = "") -> str:
    return encode(path) if path else f"/result/{id}"


def home_url(lang: str | None = None) -> str:
    return f"/{lang}/" if lang else "/"


def feed_url(lang: str | None = None) -> str:
    return f"{home_url(lang)}feed.xml"


def terms_url(lang: str, taxonomy: str) -> str:
    return f"/{lang}/{taxonomy}/"


def term_url(lang: str, taxonomy: str, term: str) -> str:
    return f"{terms_url(lang, taxonomy)}{encode(tag_key(term))}/"


def tags_url(lang: str) -> str:
    return terms_url(lang, "tags")


def tag_url(lang: str, tag: str) -> str:
    return term_url(lang, "tags", tag)


def friends_url(lang: str) -> str:
    return f"/{lang}/links/"


def archive_url(lang: str, year: int | None = None) -> str:
    return f"/{lang}/archive/{year:04}/" if year else f"/{lang}/archive/"
