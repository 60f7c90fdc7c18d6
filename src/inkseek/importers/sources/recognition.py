"""Tells what kind of blog a source is."""

from pathlib import Path

from inkseek.errors import BadInput
from inkseek.importers.files import archive
from inkseek.importers.files.folder import Folder
from inkseek.importers.options import ImportOptions
from inkseek.importers.report import Report
from inkseek.importers.sources.ghost import Ghost
from inkseek.importers.sources.hexo import Hexo
from inkseek.importers.sources.hugo import Hugo
from inkseek.importers.sources.jekyll import Jekyll
from inkseek.importers.sources.markdown_folder import MarkdownFolder
from inkseek.importers.sources.native import Native
from inkseek.importers.sources.source import MARKDOWN, Source
from inkseek.importers.sources.wordpress import WordPress
from inkseek.messages import Message


def open_source(path: Path, scratch: Path, options: ImportOptions, report: Report) -> Source:
    if not path.exists():
        raise BadInput(f"There is no file or folder {path}")
    name = path.resolve().name
    if archive.is_archive(path):
        path = archive.unpack(path, scratch, report)
    opened = (
        _folder(Folder(path, report), options, report)
        if path.is_dir()
        else _file(path.resolve(), options, report)
    )
    if opened is None:
        raise BadInput(
            Message(
                "Cannot tell what {name} is. Inkseek imports a Hugo, Hexo or Jekyll site, Markdown files, "
                "or a WordPress, Ghost or Inkseek export in UTF-8.",
                name=name,
            )
        )
    return opened


def _folder(folder: Folder, options: ImportOptions, report: Report) -> Source | None:
    for generator in (Native, Hugo, Hexo, Jekyll):
        if generator.recognises(folder):
            return generator(folder, options, report)
    names = [path.name for path in sorted(folder.root.iterdir()) if path.suffix.lower() in (".xml", ".json")]
    return _exports(folder, list(filter(None, map(folder.file, names))), options, report) or (
        MarkdownFolder(folder, options, report) if MarkdownFolder.recognises(folder) else None
    )


def _file(path: Path, options: ImportOptions, report: Report) -> Source | None:
    folder = Folder(path.parent, report)
    if path.name.lower().endswith(MARKDOWN):
        source = MarkdownFolder(folder, options, report, only=path)
        source.is_whole = False
        return source
    return _exports(folder, [path], options, report)


def _exports(folder: Folder, files: list[Path], options: ImportOptions, report: Report) -> Source | None:
    starts = {file: _start(file) for file in files}
    if found := [file for file, start in starts.items() if WordPress.recognises(start)]:
        return WordPress(folder, options, report, found)
    found = [file for file, start in starts.items() if Ghost.recognises(start)]
    if len(found) > 1:
        raise BadInput(
            Message(
                "There are several Ghost exports here; name one: {names}",
                names=", ".join(file.name for file in found),
            )
        )
    return Ghost(folder, options, report, found[0]) if found else None


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(16 * 1024)
