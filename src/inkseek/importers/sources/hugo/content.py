"""The content folders as Hugo sees them: languages, sections and page bundles."""

import posixpath
import re
from collections import defaultdict
from dataclasses import dataclass

from inkseek.importers.files.folder import Folder, ancestors
from inkseek.importers.report import Report
from inkseek.importers.sources.hugo.config import Language
from inkseek.importers.sources.hugo.mounts import Mount, mounts
from inkseek.importers.sources.source import TEXTS
from inkseek.messages import Message


@dataclass(frozen=True, slots=True)
class HugoPage:
    file: str
    language: Language
    path: str  # within the content, with no language, extension or `index`: blog/2024/hello
    stem: str

    @property
    def is_section(self) -> bool:
        return self.stem == "_index" or not self.path

    @property
    def kind(self) -> str:
        top, _, term = self.path.partition("/")
        if self.is_section and top in self.language.taxonomies:
            return "term" if term else "taxonomy"
        return "page" if not self.is_section else "section" if self.path else "home"

    @property
    def is_bundle(self) -> bool:
        return self.stem in ("index", "_index")


class ContentTree:
    def __init__(self, folder: Folder, languages: dict[str, Language], report: Report) -> None:
        self.pages: dict[str, HugoPage] = {}
        self.resources: dict[str, list[HugoPage]] = defaultdict(list)  # a bundle's path -> its files
        self.loose_files: list[HugoPage] = []  # those in no bundle
        self._languages = languages
        self._by_path: dict[str, list[HugoPage]] = defaultdict(list)
        self._by_name: dict[str, list[HugoPage]] = defaultdict(list)
        found = self._walk(folder, report)
        leaves = {page.path for page in found if page.stem == "index" and page.path}
        for page in found:
            bundle = next((parent for parent in ancestors(page.path) if parent in leaves), None)
            if not page.file.lower().endswith(TEXTS):
                if bundle:
                    self.resources[bundle].append(page)
                else:
                    self.loose_files.append(page)
            elif bundle:
                report.skip(
                    page.file, Message("it lies inside a page bundle, where Hugo makes no page of it")
                )
            else:
                self.pages[page.file] = page
                self._by_path[page.path.lower()].append(page)
                self._by_name[posixpath.basename(page.path).lower()].append(page)
        posts = (page for page in self.pages.values() if not page.is_section)
        self.parents = {(page.language.key, parent) for page in posts for parent in ancestors(page.path)}

    def translations(self, page: HugoPage) -> list[HugoPage]:
        """The page itself, then its other languages."""
        return sorted(self._by_path[page.path.lower()], key=lambda other: other is not page)

    def is_list(self, section: HugoPage) -> bool:
        """Whether posts or terms lie below it. If not, its text makes it a page like any other."""
        return section.kind != "section" or (section.language.key, section.path) in self.parents

    def section(self, language: Language, path: str) -> HugoPage | None:
        pages = self._by_path.get(path.lower(), [])
        return next((page for page in pages if page.is_section and page.language is language), None)

    def owner(self, file: HugoPage) -> HugoPage | None:
        """The section that a loose file belongs to, unless only other languages have that section."""
        for path in reversed(ancestors(file.path)):
            if own := self.section(file.language, path):
                return own
            if "/" not in path:  # a top folder is a section even with no _index file
                return HugoPage("", file.language, path, "_index")
            if any(page.is_section for page in self._by_path.get(path.lower(), [])):
                break
        return None

    def find(self, target: str, origin: HugoPage, lang: str) -> HugoPage | None:
        """What `ref` and `relref` mean: a path from the page, one from the top, or a bare name."""
        if target.lower().endswith(TEXTS):
            target = self._split(target)[0]
        target = re.sub(r"(^|/)_?index$", "", target.lower()).rstrip("/")
        parent = posixpath.dirname(origin.path)
        bases = ("",) if target.startswith("/") else (origin.path if origin.is_bundle else parent, parent, "")
        paths = (posixpath.normpath(posixpath.join("/", base.lower(), target)).lstrip("/") for base in bases)
        pages = [page for path in paths for page in self._by_path.get(path, [])]
        pages += self._by_name.get(target, [])
        return min(pages, key=lambda page: page.language.key != lang, default=None)

    def _walk(self, folder: Folder, report: Report) -> list[HugoPage]:
        default = next(iter(self._languages.values()))
        mounted = dict.fromkeys(
            mount for language in self._languages.values() for mount in mounts(folder, language, "content")
        )
        places: dict[tuple[str, str], HugoPage] = {}
        seen, unseen = set(), {}
        # One language's folder may lie inside another's.
        inner_first = sorted(
            mounted, key=lambda mount: not any(_is_within(mount, other) for other in mounted)
        )
        for mount in inner_first:
            for file, inside, is_seen in mount.files(folder):
                name, is_text = posixpath.basename(file), file.lower().endswith(TEXTS)
                if file in seen or name.startswith(("#", "_content.")) or name.endswith("~"):
                    continue
                if not is_seen or "/#" in f"/{inside}" or "/." in f"/{inside}":
                    unseen[file] = is_text
                    continue
                seen.add(file)
                path, key = self._split(inside) if is_text else (inside, "")
                parent, stem = posixpath.split(path)
                path = parent if stem in ("index", "_index") else path
                page = HugoPage(file, self._languages.get(key or mount.lang, default), path, stem)
                first = places.setdefault((page.language.key, path.lower()), page)
                if first is not page:
                    report.skip(file, Message("Hugo publishes {file} in its place", file=first.file))
        for file in (file for file, is_text in unseen.items() if is_text and file not in seen):
            report.skip(file, Message("the site's mounts or its ignoreFiles setting leave it out"))
        return list(places.values())

    def _split(self, name: str) -> tuple[str, str]:
        """hello.zh.md -> hello, zh"""
        stem = posixpath.splitext(name)[0]
        bare, suffix = posixpath.splitext(stem)
        return (bare, suffix[1:].lower()) if suffix[1:].lower() in self._languages else (stem, "")


def _is_within(mount: Mount, other: Mount) -> bool:
    return mount.source.startswith(f"{other.source}/")
