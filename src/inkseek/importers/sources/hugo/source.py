"""A Hugo site's pages as posts."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from urllib.parse import unquote

from inkseek.articles.taxonomies import TAXONOMIES
from inkseek.errors import BadInput
from inkseek.importers import dialects, html
from inkseek.importers.files import frontmatter
from inkseek.importers.files.folder import Folder, ancestors
from inkseek.importers.model import Listing, Post, reference, site_url
from inkseek.importers.options import ImportOptions
from inkseek.importers.post_fields import Fields, count, flag, texts
from inkseek.importers.report import Report
from inkseek.importers.shortcodes import shapes
from inkseek.importers.sources import theme_settings
from inkseek.importers.sources.hugo import shortcodes
from inkseek.importers.sources.hugo.config import CONFIG_FILES, Language, least_version, read_languages
from inkseek.importers.sources.hugo.content import ContentTree, HugoPage
from inkseek.importers.sources.hugo.menus import Menus
from inkseek.importers.sources.hugo.mounts import mounts
from inkseek.importers.sources.hugo.permalinks import PermalinkParts, permalink, urlize
from inkseek.importers.sources.hugo.publishing import Publishing
from inkseek.importers.sources.hugo.sections import Sections
from inkseek.importers.sources.source import HTML
from inkseek.importers.sources.static_site import StaticSite
from inkseek.messages import Message

SHOWS_POSTS_OF_DRAFT_SECTIONS = (0, 123)  # the first version that does
PICTURE = shapes.ENDINGS["image"]
SITEMAP_LINE = re.compile(r"^sitemap:.*\{\{.*\n?", re.I | re.M)


class Hugo(StaticSite):
    format = "Hugo"

    @staticmethod
    def recognises(folder: Folder) -> bool:
        name = folder.first(*CONFIG_FILES)
        if name in ("config.yaml", "config.yml", "config.json"):  # many tools have one
            return folder.has_folder("content")
        return bool(name) or folder.has_folder("config/_default")

    def __init__(self, folder: Folder, options: ImportOptions, report: Report) -> None:
        super().__init__(folder, options, report)
        self._languages = read_languages(folder)
        self._content = ContentTree(folder, self._languages, report)
        self._sections = Sections(folder, self._content)
        templates = list(shortcodes.read_templates(folder))
        self._templates = shortcodes.site_templates(templates)
        self._silent = shortcodes.silent_templates(templates)
        self._has_sections = any(path for _, path in self._content.parents)
        self._terms: set[tuple[Language, str, str]] = set()
        self._menus = Menus()
        self._publishing_of = cache(self._section_publishing)
        site, default = self.site, next(iter(self._languages.values()))
        self._may_be_old = least_version(default) < SHOWS_POSTS_OF_DRAFT_SECTIONS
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
            site.footers[language.tag] = theme_settings.copyright_notice(language.settings)

    def posts(self) -> Iterator[Post]:
        languages = list(self._languages.values())
        for language in reversed(languages):
            self._add_language(language)
        for key, path in sorted(self._content.parents):
            self._add_section(self._languages[key], path)
        yield from self.read_each(self._content.pages, self._read)
        self._add_loose_files()
        for language, taxonomy, term in sorted(self._terms, key=lambda term: term[1:]):
            place = PermalinkParts(language, "term", f"{taxonomy}/{term}", (taxonomy,), title=term)
            self._add_list(place, _term_listing(language, taxonomy, term))
        for language in languages:
            home = HugoPage("", language, "", "_index")
            self._menus.add_configured(self.site, language, partial(self._link, home, lang=""))
        self.site.menu = self._menus.items(self.site.separate_languages)
        self._add_robots_template(languages[0])
        self.finish(*(language.settings for language in languages))

    def _read(self, file: str) -> Post | None:
        page = self._content.pages[file]
        language = page.language
        table, body = frontmatter.split(self.folder.read(file))
        fields = Fields(self._sections.inherited(page, table or {}), self.options, language.zone)
        post, publishing = fields.post(file, ""), Publishing(page, fields)
        post.lang = language.tag if self.site.separate_languages else post.lang
        post.title = post.title or posixpath.basename(page.path)
        post.status = "draft" if self._hidden_by_section(page) else publishing.status
        self._place(post, page, publishing)
        if post.public:
            self._menus.add_page(post, fields, language)
        if page.is_section and (not body.strip() or self._content.is_list(page)):
            self._replace_section(post, page, body, publishing)
            return None
        post.body += self._body(page, fields, body)
        post.translation_key = post.translation_key or f"/{page.path.lower()}"
        post.folders = [posixpath.dirname(other.file) for other in self._content.translations(page)]
        post.cover = post.cover or self._featured(post, page, fields)
        self._add_bundle_files(post, page, publishing)
        stands_alone = "/" not in page.path and (self._has_sections or not post.date)
        type = fields.text("type") or page.path.partition("/")[0]
        if stands_alone or page.is_section or type in ("page", "pages"):
            post.kind = "page"
        hints = fields.text("layout"), type, posixpath.basename(page.path)
        if self.is_list_page(post, *hints) or self.is_links_page(post, partial(fields.get, "links"), *hints):
            return None
        self._add_terms(post, fields, language)
        self._note_expiry(post, publishing)
        return self.finished(post, fields)

    def _replace_section(self, post: Post, page: HugoPage, body: str, publishing: Publishing) -> None:
        taxonomy, _, term = page.path.partition("/")
        nearest = Listing("home", page.language.tag)
        if page.kind in ("taxonomy", "term"):
            nearest = _term_listing(page.language, taxonomy, term)
        self.replace_by_list(post, self.site.listings.get(post.path, nearest), body)
        if page.kind == "section" and page.language.enabled and not publishing.is_built:
            hidden = Message(
                "the section is withheld, so its posts are drafts: Hugo hid them before version 0.123, "
                "and the configuration does not say that it needs a later one"
            )
            shown = Message(
                "the section is withheld but its posts are not, as in today's Hugo; older ones hid them too"
            )
            self.report.note(page.file, hidden if self._may_be_old else shown)

    def _hidden_by_section(self, page: HugoPage) -> bool:
        """Old versions of Hugo withheld all that lies below a withheld section."""
        sections = (self._content.section(page.language, path) for path in ancestors(page.path)[1:])
        return self._may_be_old and not all(self._publishing_of(each).is_built for each in sections if each)

    def _publishes_files(self, page: HugoPage, publishing: Publishing) -> bool:
        return publishing.publishes_files and not self._hidden_by_section(page)

    def _add_terms(self, post: Post, fields: Fields, language: Language) -> None:
        """The terms of a taxonomy that we lack become tags."""
        for taxonomy in language.taxonomies:
            terms = texts(fields.get(taxonomy))
            if taxonomy not in TAXONOMIES and "author" not in taxonomy:
                post.tags += terms
            if post.public:
                self._terms.update((language, taxonomy, term) for term in terms)

    def _note_expiry(self, post: Post, publishing: Publishing) -> None:
        if publishing.has_expired:
            self.report.note(post.name, Message("it is a draft here, having expired"))
        elif publishing.expiry and post.status != "draft":
            day = f"{publishing.expiry:%Y-%m-%d}"
            self.report.note(
                post.name, Message("it will not expire by itself; unpublish it on {day}", day=day)
            )

    def _add_bundle_files(self, post: Post, page: HugoPage, publishing: Publishing) -> None:
        """Hugo publishes those in the page's own language, and any other that the page shows."""
        shown = unquote(f"{post.cover} {post.body}") if self._content.resources.get(page.path) else ""
        for file in self._content.resources.get(page.path, ()):
            address = posixpath.join(post.path.removesuffix(".html"), posixpath.relpath(file.path, page.path))
            if file.language is page.language and self._publishes_files(page, publishing):
                self.site.files[address] = file.file
            elif post.public and posixpath.basename(file.path) in shown:
                self.site.files.setdefault(address, file.file)

    def _add_loose_files(self) -> None:
        """They were published below their section's address, if the section itself was."""
        for file in self._content.loose_files:
            with self.report.skipping(file.file):
                if (section := self._content.owner(file)) and (address := self._address_of_files(section)):
                    below = posixpath.join(address, posixpath.relpath(file.path, section.path or "."))
                    as_named = self.address(file.language.prefix, file.path)  # as older versions had it
                    self.site.files |= dict.fromkeys((below, as_named), file.file)

    def _address_of_files(self, section: HugoPage) -> str:
        publishing = self._publishing_of(section)
        if not self._publishes_files(section, publishing):
            return ""
        return self.address(permalink(self._locate(section, publishing)))

    def _section_publishing(self, section: HugoPage) -> Publishing:
        table = self._sections.inherited(section, self._sections.front_matter(section.language, section.path))
        return Publishing(section, Fields(table, self.options, section.language.zone))

    def _featured(self, post: Post, page: HugoPage, fields: Fields) -> str:
        """Themes take a bundle's picture for its cover by the name it has, or is given under `resources`."""
        declared = (Fields(each) for each in fields.get("resources") or () if isinstance(each, dict))
        named = [(each.text("name"), each.text("src")) for each in declared]
        files = (posixpath.basename(file.file) for file in self._content.resources.get(page.path, ()))
        named += [(name, name) for name in files if name not in post.body]
        return next((file for name, file in named if name.startswith("feature") and PICTURE.search(file)), "")

    def _place(self, post: Post, page: HugoPage, publishing: Publishing) -> None:
        if "date" not in self.options.fields:
            post.date = publishing.time or post.date
        if "updated" not in self.options.fields:
            post.updated = publishing.updated or post.updated
        place = self._locate(page, publishing)
        post.path = self.address(permalink(place))
        post.feed_id = self.full_url(post.path)
        post.guesses.append(self.address(permalink(replace(place, older=True))))
        post.aliases = [self._alias(post, alias, page.language.prefix) for alias in post.aliases]
        if post.path.endswith(".html"):
            post.guesses += [re.sub(r"(\.html|/)?$", ".html", alias, count=1) for alias in post.aliases]

    def _locate(self, page: HugoPage, publishing: Publishing) -> PermalinkParts:
        kind = "section" if page.is_section else "page"
        title, url, slug = publishing.fields.text("title"), publishing.fields.text("url"), publishing.slug
        place = PermalinkParts(
            page.language, kind, page.path, title=title, slug=slug, url=url, date=publishing.date
        )
        return self._sections.locate(place)

    def _alias(self, post: Post, alias: str, prefix: str) -> str:
        if "://" in alias:
            return alias
        if not alias.startswith("/"):
            return posixpath.normpath(posixpath.join(post.path, "..", alias))
        # Hugo has changed its mind on whether an alias gets the language's prefix, so both are kept.
        post.guesses.append(self.address(alias))
        return self.address("" if alias.startswith(f"/{prefix}/") else prefix, alias)

    def _body(self, page: HugoPage, fields: Fields, body: str) -> str:
        def parameter(name: str) -> str:
            return fields.text(name) or ", ".join(texts(page.language.get(f"params.{name}")))

        setting = page.language.get
        if flag(setting("markup.goldmark.renderer.hardwraps")):
            body = dialects.with_hard_breaks(body)
        has_math = flag(setting("markup.goldmark.extensions.passthrough.enable")) or "{{< katex >}}" in body
        rules = shortcodes.HugoShortcodes(
            partial(self._link, page),
            parameter,
            self._templates,
            self._silent,
            partial(self.report.unconverted, page.file),
        )
        body = self.expander.expand(shortcodes.tokens(body), rules)
        if page.file.lower().endswith(HTML):
            return html.to_markdown_around_fences(body)
        body = dialects.standard(body, fields, page.language.settings, Fields({"math": has_math}))
        body = dialects.with_goldmark_attributes(
            body, bool(flag(setting("markup.goldmark.parser.attribute.block"))), self.report
        )
        return dialects.with_emoji(body) if flag(setting("enableemoji")) else body

    def _link(self, origin: HugoPage, target: str, lang: str) -> str:
        name, _, fragment = target.partition("#")
        language = origin.language
        found = self._content.find(name, origin, lang or language.key) if name else origin
        if found and not found.is_section:
            return reference(found.file, fragment)
        if found or (language.key, name.strip("/")) in self._content.parents:
            return self.address(language.prefix, urlize(found.path if found else name, language), "/")
        return reference(name, fragment)

    def _add_language(self, language: Language) -> None:
        for mount in reversed(mounts(self.folder, language, "static")):
            self.site.mounts.insert(0, (self.address(mount.place, "/"), mount.source))
            files = mount.files(self.folder) if language.enabled else ()
            self.site.files |= {self.address(place): name for name, place, is_seen in files if is_seen}
        for mount in mounts(self.folder, language, "assets"):  # published only when something uses them
            self.site.mounts.append((self.address(mount.place, "/"), mount.source))
            self.linkable.update(name for name, _, is_seen in mount.files(self.folder) if is_seen)
        for theme in texts(language.settings.peek("theme")):
            self.add_theme_files(f"themes/{theme}/static", self.address("/"))
        self._add_section(language, "")
        self.site.listings[self.address(language.key, "/")] = Listing("home", language.tag)
        self.site.listings[self.address(language.key, "sitemap.xml")] = Listing("sitemap")
        for taxonomy in language.taxonomies:
            self._add_list(
                PermalinkParts(language, "taxonomy", taxonomy, (taxonomy,)), _term_listing(language, taxonomy)
            )

    def _add_robots_template(self, language: Language) -> None:
        """Hugo makes robots.txt from it. The line that names the sitemap is ours to write."""
        name = self.folder.first("layouts/robots.txt", "layouts/_default/robots.txt")
        if name and flag(language.get("enablerobotstxt")):
            with self.report.skipping(name):
                text = SITEMAP_LINE.sub("", self.folder.read(name))
                if "{{" in text or not self.add_root_file(self.address("robots.txt"), text):
                    raise BadInput(
                        Message("it is a template, which only the old site's generator can fill in")
                    )

    def _add_section(self, language: Language, path: str) -> None:
        with self.report.skipping(f"the section /{path}"):
            table = self._sections.front_matter(language, path)
            place = PermalinkParts(
                language, "section", path, title=table.get("title") or "", url=table.get("url") or ""
            )
            year = re.search(r"(?:^|/)(\d{4})(?:/\d\d)?$", path)
            listing = (
                Listing("archive", language.tag, year=int(year[1])) if year else Listing("home", language.tag)
            )
            for older in (True, False):
                self._add_list(replace(self._sections.locate(place), older=older), listing)

    def _add_list(self, place: PermalinkParts, listing: Listing) -> None:
        path = self.address(permalink(place))
        self.site.listings[path] = listing
        for name in place.language.feeds:
            feed = posixpath.join(path.removesuffix(".html"), name)
            self.site.listings[feed] = Listing("feed", listing.lang)


def _term_listing(language: Language, taxonomy: str, term: str = "") -> Listing:
    ours = taxonomy if taxonomy in TAXONOMIES else "tags"
    return Listing("tag" if term else "tags", language.tag, term, taxonomy=ours)
