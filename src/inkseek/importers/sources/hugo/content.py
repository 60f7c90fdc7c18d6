"""The content folders as Hugo sees them: languages, sections and page bundles."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from inkseek.importers.fields import texts
from inkseek.importers.files.folder import Folder, ancestors
from inkseek.importers.report import Report
from inkseek.importers.sources.hugo.config import Language, mounted
from inkseek.importers.sources.source import TEXTS


@dataclass(frozen=True, slots=True)
class Page:
    file: str
    language: Language
    path: str  # within the content, with no language, extension or `index`: blog/2024/hello
    stem: str

    @property
    def is_section(self) -> bool:
        return self.stem == "_index" or not self.path

    @property
    def is_bundle(self) -> bool:
        return self.stem in ("index", "_index")


class Content:
    def __init__(self, folder: Folder, languages: dict[str, Language], report: Report) -> None:
        self.pages: dict[str, Page] = {}
        self.resources: dict[str, list[str]] = defaultdict(list)  # a bundle's folder -> its files
        self.loose_files: list[Page] = []  # those in no bundle
        self._languages = languages
        self._by_path: dict[str, list[Page]] = defaultdict(list)
        self._by_name: dict[str, list[Page]] = defaultdict(list)
        found = list(self._walk(folder, report))
        leaves = {page.path for page in found if page.stem == "index" and page.path}
        for page in found:
            bundle = next((parent for parent in ancestors(page.path) if parent in leaves), None)
            if not page.file.lower().endswith(TEXTS):
                if bundle:
                    self.resources[page.file.removesuffix(page.path.removeprefix(bundle))].append(page.file)
                else:
                    self.loose_files.append(page)
            elif bundle:
                report.skip(page.file, "it lies inside a page bundle, where Hugo makes no page of it")
            else:
                self.pages[page.file] = page
                self._by_path[page.path.lower()].append(page)
                self._by_name[posixpath.basename(page.path).lower()].append(page)
        posts = (page for page in self.pages.values() if not page.is_section)
        self.parents = {(page.language.key, parent) for page in posts for parent in ancestors(page.path)}

    def translations(self, page: Page) -> list[Page]:
        """The page itself, then its other languages."""
        return sorted(self._by_path[page.path.lower()], key=lambda other: other is not page)

    def is_list(self, section: Page) -> bool:
        """Whether posts or terms lie below it. If not, its text makes it a page like any other."""
        is_term = section.path.partition("/")[0] in section.language.taxonomies
        return is_term or not section.path or (section.language.key, section.path) in self.parents

    def section(self, language: Language, path: str) -> Page | None:
        pages = self._by_path.get(path.lower(), [])
        return next((page for page in pages if page.is_section and page.language is language), None)

    def find(self, target: str, origin: Page, lang: str) -> Page | None:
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

    def _walk(self, folder: Folder, report: Report) -> Iterator[Page]:
        default = next(iter(self._languages.values()))
        roots: dict[str, tuple[str, Language]] = {}
        for language in self._languages.values():
            for root, place, key in mounted(language, "content"):
                roots.setdefault(root, (place, self._languages.get(key, default)))
        ignored = [re.compile(pattern) for pattern in texts(default.get("ignorefiles"))]
        seen = set()
        # One language's folder may lie inside another's.
        for root in sorted(roots, key=lambda root: (-root.count("/"), roots[root][1] is not default)):
            place, language = roots[root]
            for file in folder.walk(root):
                if file in seen or file.endswith("~"):
                    continue
                seen.add(file)
                if any(pattern.search(f"/{file}") for pattern in ignored):
                    report.skip(file, "the site's ignoreFiles setting leaves it out")
                    continue
                inside = posixpath.join(place, posixpath.relpath(file, root))
                path, key = self._split(inside) if file.lower().endswith(TEXTS) else (inside, "")
                parent, stem = posixpath.split(path)
                path = parent if stem in ("index", "_index") else path
                yield Page(file, self._languages.get(key, language), path, stem)

    def _split(self, name: str) -> tuple[str, str]:
        """hello.zh.md -> hello, zh"""
        stem = posixpath.splitext(name)[0]
        bare, suffix = posixpath.splitext(stem)
        return (bare, suffix[1:].lower()) if suffix[1:].lower() in self._languages else (stem, "")
