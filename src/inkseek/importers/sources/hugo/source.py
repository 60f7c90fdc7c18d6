"""A Hugo site's pages as posts."""

import posixpath
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache, partial

from inkseek.articles.model import Status
from inkseek.errors import BadInput
from inkseek.importers import html, markdown
from inkseek.importers.dates import parse_date, split_dated_name
from inkseek.importers.fields import Fields, flag, texts
from inkseek.importers.files import frontmatter
from inkseek.importers.files.folder import Folder
from inkseek.importers.files.frontmatter import Table
from inkseek.importers.options import Options
from inkseek.importers.records import Listing, Post, reference
from inkseek.importers.report import Report
from inkseek.importers.sources.hugo import shortcodes
from inkseek.importers.sources.hugo.config import ROOT_FILES, Language, lowered, mounted, read_languages
from inkseek.importers.sources.hugo.content import Content, Page, ancestors
from inkseek.importers.sources.hugo.permalinks import Place, matches, permalink, urlize
from inkseek.importers.sources.source import HTML, FolderSource

DATE_NAMES = ("date", "publishdate", "pubdate", "published", "lastmod", "modified")


class Hugo(FolderSource):
    format = "Hugo"

    @staticmethod
    def recognises(folder: Folder) -> bool:
        name = folder.first(*ROOT_FILES) or ""
        return (
            name.startswith("hugo")
            or folder.has_folder("config/_default")
            or (bool(name) and (folder.has_folder("content") or name.endswith(".toml")))
        )

    def __init__(self, folder: Folder, options: Options, report: Report) -> None:
        super().__init__(folder, options, report)
        self._languages = read_languages(folder)
        self._default = default = next(iter(self._languages.values()))
        self._content = Content(folder, self._languages, report)
        self._templates = shortcodes.site_templates(folder)
        self._section_table = cache(self._read_section_table)
        self._listed: set[tuple[Language, str]] = set()
        site = self.site
        site.url, site.lang = options.old_url or default.get("baseurl") or "", default.tag
        site.timezone = default.get("timezone") or ""
        site.separate_languages = len(self._languages) > 1
        for language in self._languages.values():
            site.titles[language.tag] = str(language.get("title") or "")
            site.descriptions[language.tag] = "".join(texts(language.get("params.description")))

    def posts(self) -> Iterator[Post]:
        for language in reversed(self._languages.values()):
            self._add_language(language)
            for root, place, _ in mounted(language, "static"):
                self.publish_files(self.address(place, "/"), root, self.folder.walk(root))
                self.site.mounts.append((self.address(place, "/"), root))
            self.site.mounts += [
                (self.address(place, "/"), root) for root, place, _ in mounted(language, "assets")
            ]
        for file in self._content.loose_files:
            self.site.files[self.address(file.language.prefix, file.path)] = file.file
        for key, path in sorted(self._content.parents):
            self._add_section(self._languages[key], path)
        yield from self.read_each(self._content.pages, self._read)

    def _read(self, file: str) -> Post | None:
        page = self._content.pages[file]
        language = page.language
        table, body = frontmatter.split(self.folder.read(file))
        fields = self._fields(page, table or {})
        post = fields.post(file, "")
        place = self._place(page, fields)
        post.path = self.address(permalink(place))
        post.lang = language.tag if self.site.separate_languages else post.lang
        post.aliases, post.guesses = self._aliases(post, language)
        post.guesses.append(self.address(permalink(replace(place, older=True))))
        if page.is_section and (not body.strip() or (language.key, page.path) in self._content.parents):
            self.replace_by_list(post, self.site.listings.get(post.path, Listing("home", language.tag)))
            return None
        post.body += self._body(page, fields, body)
        post.title = post.title or posixpath.basename(page.path)
        post.status = self._status(page, fields)
        post.date = self._publication(fields, language, place.date)
        post.translation_key = post.translation_key or f"/{page.path.lower()}"
        post.folders = [posixpath.dirname(other.file) for other in self._content.translations(page)]
        has_sections = any(parent for _, parent in self._content.parents)
        if fields.text("type") == "page" or ("/" not in page.path and (has_sections or not post.date)):
            post.kind = "page"
        if self.is_list_page(post, fields.text("layout"), fields.text("type"), page.path):
            return None
        self._add_terms(post, fields, language)
        if post.public and page.is_bundle:
            for folder in reversed(post.folders):
                self.publish_files(
                    post.path.removesuffix(".html"), folder, self._content.resources.get(folder, [])
                )
        return post

    def _fields(self, page: Page, own: Table) -> Fields:
        """Front matter, over what the sections above hand down to it."""
        tables = [self._section_table(page.language, parent) for parent in ancestors(page.path)]
        handed: Table = {}
        for cascade in (page.language.get("cascade"), *(table.get("cascade") for table in tables)):
            for rule in map(lowered, cascade if isinstance(cascade, list) else [cascade or {}]):
                if matches(rule.get("target") or rule.get("_target") or {}, "page", page.path, page.language):
                    handed |= (rule.get("params") or {}) | rule
        own = {str(name).lower(): value for name, value in own.items()}
        params = own.get("params")
        return Fields(
            handed | (params if isinstance(params, dict) else {}) | own, self.options, page.language.zone
        )

    def _read_section_table(self, language: Language, path: str) -> Table:
        section = self._content.section(language, path)
        try:
            return lowered(frontmatter.split(self.folder.read(section.file))[0] or {}) if section else {}
        except BadInput as error:
            raise BadInput(
                f"its section's _index file, which may hold it back, is unreadable: {error}"
            ) from None

    def _place(self, page: Page, fields: Fields) -> Place:
        language = page.language
        date, slug = None, fields.text("slug")
        for name in texts(language.get("frontmatter.date")) or [":default"]:
            if name.lower() == ":filename":
                date, rest = split_dated_name(posixpath.basename(page.path), language.zone)
                slug = slug or (rest if date else "")
            else:
                date = _first_date(fields, language, *(DATE_NAMES if name == ":default" else [name]))
            if date:
                break
        kind = "section" if page.is_section else "page"
        place = Place(
            language,
            kind,
            page.path,
            title=fields.text("title"),
            slug=slug,
            url=fields.text("url"),
            date=date,
        )
        return self._with_sections(place)

    def _with_sections(self, place: Place) -> Place:
        """A top folder is always a section; a deeper one only with an _index file."""
        folders = [*ancestors(place.path)[1:], *[place.path] * (place.kind == "section")]
        sections = [
            path for path in folders if "/" not in path or self._content.section(place.language, path)
        ]
        tables = {path: self._section_table(place.language, path) for path in sections}
        names = (
            table.get("slug") or table.get("title") or posixpath.basename(path)
            for path, table in tables.items()
        )
        steps = [*ancestors(place.path)[1:], place.path]
        return replace(
            place,
            sections=tuple("".join(sections[-1:]).split("/")),
            section_slugs=tuple(map(str, names)),
            slugged_path="/".join(
                tables.get(step, {}).get("slug") or posixpath.basename(step) for step in steps
            ),
        )

    def _aliases(self, post: Post, language: Language) -> tuple[list[str], list[str]]:
        """Hugo has changed its mind on whether an alias gets the language's prefix, so both are kept."""
        parent = posixpath.dirname(post.path.rstrip("/"))
        aliases, guesses = [], []
        for alias in post.aliases:
            if "://" in alias or not alias.startswith("/"):
                aliases.append(alias if "://" in alias else posixpath.normpath(posixpath.join(parent, alias)))
            elif alias.startswith(f"/{language.prefix}/"):
                aliases.append(self.address(alias))
            else:
                aliases.append(self.address(language.prefix, alias))
                guesses.append(self.address(alias))
        if post.path.endswith(".html"):
            guesses += [f"{alias.rstrip('/')}.html" for alias in aliases if not alias.endswith(".html")]
        return aliases, guesses

    def _status(self, page: Page, fields: Fields) -> Status:
        build = lowered(fields.get("build") or {})
        expiry = _first_date(fields, page.language, "expirydate", "unpublishdate")
        rendered = str(build.get("render", "always")).lower() in ("always", "true")
        if not (rendered and page.language.enabled) or fields.flag("headless"):
            return "draft"
        if expiry and expiry <= datetime.now(UTC):
            self.report.note(page.file, "it has expired, so it is a draft")
            return "draft"
        if expiry:
            self.report.note(page.file, f"it will not expire by itself; unpublish it on {expiry:%Y-%m-%d}")
        unlisted = build.get("list") == "never" or flag(build.get("list")) is False
        return "unlisted" if unlisted and fields.status() == "published" else fields.status()

    def _publication(self, fields: Fields, language: Language, date: datetime | None) -> datetime | None:
        """Hugo shows `date` but obeys `publishDate`. Here one date does both."""
        release = _first_date(fields, language, "publishdate", "pubdate", "published")
        if "date" in self.options.fields or not date:
            return fields.date("date")
        return release if release and max(date, release) > datetime.now(UTC) else date

    def _body(self, page: Page, fields: Fields, body: str) -> str:
        def parameter(name: str) -> str:
            return fields.text(name) or ", ".join(texts(page.language.get(f"params.{name}")))

        if page.file.lower().endswith(HTML):
            return html.to_markdown(body)
        if flag(page.language.get("markup.goldmark.renderer.hardwraps")):
            body = markdown.with_hard_breaks(body)
        rules = shortcodes.Builtins(partial(self._link, page), parameter, self._templates)
        return self.expander.expand(shortcodes.tokens(body), rules)

    def _link(self, origin: Page, target: str, lang: str) -> str:
        name, _, fragment = target.partition("#")
        found = self._content.find(name, origin, lang or origin.language.key) if name else origin
        if found and not found.is_section:
            return reference(found.file, fragment)
        if found or (origin.language.key, name.strip("/")) in self._content.parents:
            return self.address(
                origin.language.prefix, urlize(found.path if found else name, origin.language), "/"
            )
        return reference(name, fragment)

    def _add_section(self, language: Language, path: str) -> None:
        with self.report.skipping(path):
            table = self._section_table(language, path)
            place = Place(
                language, "section", path, title=str(table.get("title", "")), url=table.get("url") or ""
            )
            year = posixpath.basename(path)
            listing = (
                Listing("archive", language.tag, year=int(year))
                if year.isdecimal() and len(year) == 4
                else None
            )
            self._add_list(self._with_sections(place), listing or Listing("home", language.tag))

    def _add_language(self, language: Language) -> None:
        self._add_section(language, "")
        self.site.listings[self.address(language.key, "/")] = Listing("home", language.tag)
        self.site.listings[self.address(language.key, "sitemap.xml")] = Listing("sitemap")
        for plural in language.taxonomies:
            self._add_list(Place(language, "taxonomy", plural, (plural,)), Listing("tags", language.tag))

    def _add_terms(self, post: Post, fields: Fields, language: Language) -> None:
        for plural in language.taxonomies:
            for term in texts(fields.get(plural)) if post.public else ():
                if term not in post.tags and "author" not in plural:
                    post.tags.append(term)
                if (language, f"{plural}/{term}") not in self._listed:
                    self._listed.add((language, f"{plural}/{term}"))
                    place = Place(language, "term", f"{plural}/{term}", (plural,), title=term)
                    self._add_list(place, Listing("tag", language.tag, term))
                    self._add_list(
                        Place(language, "taxonomy", plural, (plural,)), Listing("tags", language.tag)
                    )

    def _add_list(self, place: Place, listing: Listing) -> None:
        path = self.address(permalink(place))
        self.site.listings[path] = listing
        feed = place.language.get("outputformats.rss.basename") or "index"
        for name in (f"{feed}.xml", "index.xml"):
            self.site.listings[posixpath.join(path.removesuffix(".html"), name)] = Listing(
                "feed", listing.lang
            )


def _first_date(fields: Fields, language: Language, *names: str) -> datetime | None:
    written = (fields.text(name) for name in names if fields.flag(name) is None)
    return parse_date(next(filter(None, written), ""), language.zone)
