"""Finds where an old address leads, in one step however many redirects lie between.

A typed redirect is tried in the same way before it is accepted, so one that is accepted works.
"""

import re
from collections.abc import Sequence
from urllib.parse import quote, unquote, urlsplit

from sqlalchemy import Connection, select

from inkseek import limits
from inkseek.articles import urls
from inkseek.articles.catalog import Catalog
from inkseek.articles.listings import Listings
from inkseek.articles.redirects import (
    MOST_PARAMETERS,
    WILDCARD,
    Redirect,
    find_by_path,
    find_by_query,
    find_first,
    put_redirects,
    query_path,
    source_key,
)
from inkseek.articles.site import Site
from inkseek.articles.taxonomies import TAXONOMIES
from inkseek.articles.validation import clean_path
from inkseek.errors import BadInput, Conflict
from inkseek.messages import Message
from inkseek.store import Store
from inkseek.store.tables.articles import redirects

PAGING = re.compile(r"/page/?\d+$")
TARGET = re.compile(
    r"(https?://([\w.-]+|\[[0-9a-f:]+\])(:\d+)?(?=[/?#]|$)|/(?![/\\]))[^\x00-\x1f\x7f]*", re.IGNORECASE
)
QUERY_MARKS = "%/:?@!$&'()*+,;="  # what a query may hold without encoding
MOST_HOPS = 20  # as in browsers


class Loop(Conflict):
    pass


class Forwarding:
    """Where a method takes `origin`, that is the address at which the site was reached, if known."""

    def __init__(self, store: Store, catalog: Catalog, listings: Listings, site: Site) -> None:
        self._store = store
        self._catalog = catalog
        self._listings = listings
        self._site = site

    def destination(self, path: str, query: str = "", origin: str = "") -> str | None:
        """The URL for a decoded path and a raw query string, if they are an old address."""
        if len(path) > limits.PATH_BYTES:
            return None
        with self._store.read() as connection:
            try:
                url = self._follow(connection, path, query, origin)
            except Loop:  # an import, or withdrawing an article, can make a loop that `add` never saw
                return None
        return url if url and _has_valid_host(url) else None  # nor did it see an imported host

    def add(self, source: str, target: str, origin: str = "") -> None:
        """One redirect as a person types it. Refused unless a reader would be led somewhere by it."""
        path, query = _read_source(source)
        target = _read_target(target, is_wildcard=path.endswith(WILDCARD))
        key = f"{query_path(path)}?{unquote(query)}" if query else source_key(path)
        if not self._heeds_query(path) if query else self._has_page(path):
            raise Conflict(Message("A page answers at that address, so a redirect would never be used."))
        with self._store.write(lock="redirects") as tx:
            connection = tx.connection
            old = find_by_query(connection, path, query) if query else find_first(connection, [key])
            if old and old.source.count("&") == key.count("&"):
                raise Conflict(
                    Message(
                        "{source} leads to {target} already. Remove that redirect first.",
                        source=old.source,
                        target=old.leads_to,
                    )
                )
            put_redirects(tx, to_urls={key: target})
            for start in _starts(connection, key) if key.endswith(WILDCARD) else [path]:
                self._follow(connection, start, query, origin)

    def _follow(self, connection: Connection, path: str, query: str, origin: str) -> str | None:
        start, url, fragment = path, None, ""
        for _hop in range(MOST_HOPS):
            if entry := self._catalog.resolve(path):
                return _joined(entry.url, query, fragment) if url and url.startswith("/") else url
            if not (further := self._step(connection, path, query)):
                return url
            # As in a browser, a fragment lasts until a later redirect names another.
            further, _, named = further.partition("#")
            fragment = named or fragment
            url = _joined(further, "", fragment)
            if (local := _on_site(further, (self._site.current.base_url, origin))) is None:
                return url
            path, _, query = local.partition("?")
            path = unquote(path)
        raise Loop(Message("That would send readers of {source} round in a loop.", source=start))

    def _step(self, connection: Connection, path: str, query: str) -> str | None:
        if "\x00" in path + unquote(query):
            return None
        if query and self._heeds_query(path) and (redirect := find_by_query(connection, path, query)):
            return self._target(redirect, path)
        if self._has_page(path):
            return None
        if redirect := find_by_path(connection, path):
            url = self._target(redirect, path)
        else:
            url = self._list_behind_paging(connection, path)
        if not url or "?" in url:
            return url
        address, _, fragment = url.partition("#")
        return _joined(address, quote(query, safe=QUERY_MARKS), fragment)

    def _target(self, redirect: Redirect, path: str) -> str | None:
        if entry := self._catalog.entries.get(redirect.article_id or ""):
            return entry.url
        if redirect.target and redirect.source.endswith(WILDCARD):
            # Without its leading slashes, the rest cannot make the target another site's address.
            rest = path.split("/", redirect.source.count("/"))[redirect.source.count("/") :]
            return redirect.target.replace(WILDCARD, "/" + urls.encode("".join(rest).lstrip("/")), 1)
        return redirect.target

    def _list_behind_paging(self, connection: Connection, path: str) -> str | None:
        """`/blog/page/3/` goes where `/blog/` goes."""
        parent, paged = PAGING.subn("", urls.path_key(path))
        if not paged:
            return None
        if redirect := find_first(connection, [source_key(parent)]):
            return self._target(redirect, parent)
        return urls.encode(f"{parent}/") if self._has_page(f"{parent}/") else None

    def _has_page(self, path: str) -> bool:
        site, key = self._site.current, urls.path_key(path)
        if self._catalog.resolve(path) or key in site.root_files or (key == "/favicon.ico" and site.favicon):
            return True
        if not urls.is_own_page(path, site.languages):
            return False
        match key.split("/")[1:]:
            case ["result", _]:
                return False
            case [lang, "archive", year] if lang in site.languages:
                return int(year) in self._listings.years(lang)
            case [lang, "links"] if lang in site.languages:
                return bool(site.friends)
            case [lang, taxonomy, *term] if lang in site.languages and taxonomy in TAXONOMIES:
                is_always_there = taxonomy == "tags" and not term
                return is_always_there or bool(self._listings.term_name(lang, taxonomy, "".join(term[:1])))
        return True

    def _heeds_query(self, path: str) -> bool:
        """Lists give way to an old address such as `/?p=4`. Articles and other routes do not."""
        key = urls.path_key(path)
        is_route = key != "/" and urls.is_reserved(key, ())
        return not (is_route or self._catalog.resolve(path) or key in self._site.current.root_files)


def _read_source(typed: str) -> tuple[str, str]:
    """The decoded path, and the query as a browser would send it."""
    if "#" in typed:
        raise BadInput(Message("Browsers do not send the # part of an address, so leave it out."))
    path, _, query = typed.strip().partition("?")
    path, query = clean_path(path or "/"), "&".join(filter(None, query.split("&")))
    clean_path(f"{path}?{query}".replace("/", "-"))  # refuses a query that is too long or has controls
    if "*" in (path if query else path.removesuffix(WILDCARD)) + query:
        raise BadInput(Message("A * can stand only for the end of a path, as in /docs/*."))
    if query.count("&") >= MOST_PARAMETERS:
        raise BadInput(Message("An old address may have {most} parameters.", most=MOST_PARAMETERS))
    return path, query


def _read_target(typed: str, *, is_wildcard: bool) -> str:
    target = typed.strip()
    if not TARGET.fullmatch(target) or len(target) > limits.PATH_BYTES or not _has_valid_host(target):
        raise BadInput(
            Message("A redirect leads to a path such as /notes/, or to a URL that starts with https://")
        )
    if is_wildcard and "*" in target.replace(WILDCARD, "", 1):
        raise BadInput(Message("A * can stand only for the end of a path, as in /docs/*."))
    if not is_wildcard and "*" in target:
        raise BadInput(Message("A * in the new address needs one in the old, as from /docs/* to /manual/*."))
    return target


def _has_valid_host(url: str) -> bool:
    """A mistyped one, as in `https://example..org`, cannot be put in a Location header."""
    try:
        address = urlsplit(url)
        (address.hostname or "").encode("idna")
        return address.port != 0
    except ValueError:
        return False


def _starts(connection: Connection, wildcard: str) -> list[str]:
    """The paths at which a wildcard could close a loop: its folder, any page in it, and others' targets."""
    folder = wildcard.removesuffix("*")
    leads_here = redirects.c.target.contains(folder, autoescape=True)
    targets = connection.scalars(select(redirects.c.target).where(leads_here).distinct())
    return [folder, wildcard, *(unquote(urlsplit(target).path) for target in targets)]


def _on_site(url: str, origins: Sequence[str]) -> str | None:
    """The path and query of a URL on this site. Its scheme does not count, since proxies redirect that."""
    if url.startswith("/"):
        return url
    address = url.partition("://")[2]
    for origin in filter(None, origins):
        prefix = origin.partition("://")[2].rstrip("/")
        if address.lower().startswith(prefix.lower()) and (rest := address[len(prefix) :])[:1] in "/?":
            return "/" + rest.removeprefix("/")
    return None


def _joined(address: str, query: str, fragment: str) -> str:
    return address + (f"?{query}" if query else "") + (f"#{fragment}" if fragment else "")
