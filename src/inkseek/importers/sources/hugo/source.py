"""A Hugo site's pages as posts."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from inkseek.importers import dialects, html
from inkseek.importers.fields import Fields, count, flag, texts
from inkseek.importers.files import frontmatter
from inkseek.importers.files.folder import Folder
from inkseek.importers.options import Options
from inkseek.importers.records import Listing, Post, reference, site_url
from inkseek.importers.report import Report
from inkseek.importers.shortcodes import shapes
from inkseek.importers.sources.hugo import publishing, shortcodes
from inkseek.importers.sources.hugo.config import ROOT_FILES, Language, lowered, mounted, read_languages
from inkseek.importers.sources.hugo.content import Content, Page
from inkseek.importers.sources.hugo.permalinks import Place, permalink, urlize
from inkseek.importers.sources.hugo.sections import Sections
from inkseek.importers.sources.source import HTML, FolderSource

PICTURE = shapes.ENDINGS["image"]


class Hugo(FolderSource):
    format = "Hugo"

    @staticmethod
    def recognises(folder: Folder) -> bool:
        name = folder.first(*ROOT_FILES)
        if name in ("config.yaml", "config.yml", "config.json"):  # many tools have one
            return folder.has_folder("content")
        return bool(name) or folder.has_folder("config/_default")

    def __init__(self, folder: Folder, options: Options, report: Report) -> None:
        super().__init__(folder, options, report)
        self._languages = read_languages(folder)
        self._content = Content(folder, self._languages, report)
        self._sections = Sections(folder, self._content)
        self._templates = shortcodes.site_templates(folder)
        self._has_sections = any(path for _, path in self._content.parents)
        self._terms: set[tuple[Language, str, str]] = set()
        site, default = self.site, next(iter(self._languages.values()))
        site.url = site.url or site_url(default.get("baseurl") or "")
        site.lang, site.timezone = default.tag, default.get("timezone") or ""
        site.paging = default.get("pagination.path") or default.get("paginatepath") or site.paging
        site.page_size = (
            count(default.get("pagination.pagersize") or default.get("paginate")) or site.page_size
        )
        site.separate_languages = len(self._languages) > 1
        for language in self._languages.values():
            site.titles[language.tag] = str(language.get("title") or "")
            site.descriptions[language.tag] = "".join(texts(language.get("params.description")))

    def posts(self) -> Iterator[Post]:
        for language in reversed(self._languages.values()):
            self._add_language(language)
        for file in self._content.loose_files:
            self.site.files[self.address(file.language.prefix, file.path)] = file.file
        for key, path in sorted(self._content.parents):
            self._add_section(self._languages[key], path)
        yield from self.read_each(self._content.pages, self._read)
        for language, taxonomy, term in sorted(self._terms, key=lambda term: term[1:]):
            place = Place(language, "term", f"{taxonomy}/{term}", (taxonomy,), title=term)
            self._add_list(place, Listing("tag", language.tag, term))

    def _read(self, file: str) -> Post | None:
        page = self._content.pages[file]
        language = page.language
        table, body = frontmatter.split(self.folder.read(file))
        own = lowered(table or {})
        params = own["params"] if isinstance(own.get("params"), dict) else {}
        fields = Fields(self._sections.cascade(page) | params | own, self.options, language.zone)
        post = fields.post(file, "")
        post.lang = language.tag if self.site.separate_languages else post.lang
        self._place(post, page, fields)
        if page.is_section and (not body.strip() or self._content.is_list(page)):
            taxonomy, _, term = page.path.partition("/")
            nearest = Listing("tag" if taxonomy in language.taxonomies else "home", language.tag, term)
            self.replace_by_list(post, self.site.listings.get(post.path, nearest), body)
            return None
        post.body += self._body(page, fields, body)
        post.title = post.title or posixpath.basename(page.path)
        post.status = publishing.status(page, fields, self.report)
        post.translation_key = post.translation_key or f"/{page.path.lower()}"
        post.folders = [posixpath.dirname(other.file) for other in self._content.translations(page)]
        post.cover = post.cover or self._featured(post, fields)
        stands_alone = "/" not in page.path and (self._has_sections or not post.date)
        type = fields.text("type") or page.path.partition("/")[0]
        if stands_alone or page.is_section or type in ("page", "pages"):
            post.kind = "page"
        if self.is_list_page(post, fields.text("layout"), type, posixpath.basename(page.path)):
            return None
        terms = [
            (language, taxonomy, term)
            for taxonomy in language.taxonomies
            for term in texts(fields.get(taxonomy))
        ]
        post.tags += [term for _, taxonomy, term in terms if "author" not in taxonomy]
        if post.public:
            self._terms.update(terms)
            for folder in reversed(post.folders) if page.is_bundle else ():
                self.publish_files(post.path.removesuffix(".html"), folder, self._content.resources[folder])
        return post

    def _featured(self, post: Post, fields: Fields) -> str:
        """Themes take a bundle's picture for its cover by the name it has, or is given under `resources`."""
        declared = (Fields(each) for each in fields.get("resources") or () if isinstance(each, dict))
        named = [(each.text("name"), each.text("src")) for each in declared]
        files = (file for folder in post.folders for file in self._content.resources.get(folder, ()))
        named += [(name, name) for name in map(posixpath.basename, files) if name not in post.body]
        return next((file for name, file in named if name.startswith("feature") and PICTURE.search(file)), "")

    def _place(self, post: Post, page: Page, fields: Fields) -> None:
        date, slug = publishing.date_and_slug(page, fields)
        if date and "date" not in self.options.fields:
            post.date = publishing.publishing_time(page, fields, date)
        kind = "section" if page.is_section else "page"
        title, url = fields.text("title"), fields.text("url")
        place = Place(page.language, kind, page.path, title=title, slug=slug, url=url, date=date)
        place = self._sections.locate(place)
        post.path = self.address(permalink(place))
        post.guesses.append(self.address(permalink(replace(place, older=True))))
        post.aliases = [self._alias(post, alias, page.language.prefix) for alias in post.aliases]
        if post.path.endswith(".html"):
            post.guesses += [re.sub(r"(\.html|/)?$", ".html", alias, count=1) for alias in post.aliases]

    def _alias(self, post: Post, alias: str, prefix: str) -> str:
        if "://" in alias:
            return alias
        if not alias.startswith("/"):
            return posixpath.normpath(posixpath.join(post.path, "..", alias))
        # Hugo has changed its mind on whether an alias gets the language's prefix, so both are kept.
        post.guesses.append(self.address(alias))
        return self.address("" if alias.startswith(f"/{prefix}/") else prefix, alias)

    def _body(self, page: Page, fields: Fields, body: str) -> str:
        def parameter(name: str) -> str:
            return fields.text(name) or ", ".join(texts(page.language.get(f"params.{name}")))

        setting = page.language.get
        if flag(setting("markup.goldmark.renderer.hardwraps")):
            body = dialects.with_hard_breaks(body)
        has_math = flag(setting("markup.goldmark.extensions.passthrough.enable")) or "{{< katex >}}" in body
        rules = shortcodes.Builtins(partial(self._link, page), parameter, self._templates)
        body = self.expander.expand(shortcodes.tokens(body), rules)
        if page.file.lower().endswith(HTML):
            return html.to_markdown_around_fences(body)
        body = dialects.standard(body, fields, Fields(setting("params") or {}), Fields({"math": has_math}))
        body = dialects.without_attributes(
            body, bool(flag(setting("markup.goldmark.parser.attribute.block")))
        )
        return dialects.with_emoji(body) if flag(setting("enableemoji")) else body

    def _link(self, origin: Page, target: str, lang: str) -> str:
        name, _, fragment = target.partition("#")
        language = origin.language
        found = self._content.find(name, origin, lang or language.key) if name else origin
        if found and not found.is_section:
            return reference(found.file, fragment)
        if found or (language.key, name.strip("/")) in self._content.parents:
            return self.address(language.prefix, urlize(found.path if found else name, language), "/")
        return reference(name, fragment)

    def _add_language(self, language: Language) -> None:
        for component in ("static", "assets"):
            for root, place, _ in mounted(language, component):
                self.site.mounts.append((self.address(place, "/"), root))
                if component == "static":  # assets are published only when something uses them
                    self.publish_files(self.address(place, "/"), root, self.folder.walk(root))
        for theme in texts(language.get("theme")):
            self.site.mounts.append((self.address("/"), f"themes/{theme}/static"))
        self._add_section(language, "")
        self.site.listings[self.address(language.key, "/")] = Listing("home", language.tag)
        self.site.listings[self.address(language.key, "sitemap.xml")] = Listing("sitemap")
        for taxonomy in language.taxonomies:
            self._add_list(Place(language, "taxonomy", taxonomy, (taxonomy,)), Listing("tags", language.tag))

    def _add_section(self, language: Language, path: str) -> None:
        with self.report.skipping(f"the section /{path}"):
            table = self._sections.front_matter(language, path)
            place = Place(
                language, "section", path, title=table.get("title") or "", url=table.get("url") or ""
            )
            year = re.search(r"(?:^|/)(\d{4})(?:/\d\d)?$", path)
            listing = (
                Listing("archive", language.tag, year=int(year[1])) if year else Listing("home", language.tag)
            )
            for older in (True, False):
                self._add_list(replace(self._sections.locate(place), older=older), listing)

    def _add_list(self, place: Place, listing: Listing) -> None:
        path = self.address(permalink(place))
        self.site.listings[path] = listing
        for name in place.language.feeds:
            feed = posixpath.join(path.removesuffix(".html"), name)
            self.site.listings[feed] = Listing("feed", listing.lang)
