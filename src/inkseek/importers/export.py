"""The whole site as plain files, which `sources.native` reads back."""

import re
from collections import defaultdict
from pathlib import Path
from typing import Any

import msgspec
import yaml

from inkseek.articles.model import Article
from inkseek.comments.transfer import exported
from inkseek.errors import BadInput
from inkseek.importers.app_protocol import AppProtocol
from inkseek.importers.sources.native import COMMENTS, FIELDS, FORMAT, MANIFEST, ExportManifest
from inkseek.schema.definition import ARTICLES


def export_site(app: AppProtocol, folder: Path) -> dict[str, int]:
    """Gives the number of each kind of thing written."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise BadInput(
            f"{folder} is not an empty folder. Export to a new one, so that nothing is overwritten."
        )
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds drafts and private collections too
    aliases: dict[str, list[str]] = defaultdict(list)
    redirects = {}
    for redirect in app.redirects.all():
        if redirect.article_id:
            aliases[redirect.article_id].append(redirect.source.replace("%", "%25"))
        elif redirect.target:
            redirects[redirect.source] = redirect.target
    counts = {
        "articles": _articles(app, folder / "articles", aliases),
        "media": _media(app, folder / "media"),
    }
    collections = _collections(app, folder / "collections")
    # Written last: an export that was cut short is not taken for a whole one.
    manifest = ExportManifest(FORMAT, app.site.stored(), collections, redirects)
    (folder / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)))
    return counts | {"collections": len(collections)}


def _articles(app: AppProtocol, folder: Path, aliases: dict[str, list[str]]) -> int:
    count = 0
    for article in app.articles.all():
        words = re.sub(r"\W+", "-", article.title.lower())[:40].strip("-")
        file = folder / article.lang / f"{words or 'untitled'}-{article.id}.md"
        file.parent.mkdir(parents=True, exist_ok=True)
        comments, is_open = exported(app.store, article.id)
        head = yaml.dump(
            _front_matter(article, aliases[article.id])
            | ({} if is_open is None else {"comments_open": is_open}),
            Dumper=yaml.CSafeDumper,
            allow_unicode=True,
            sort_keys=False,
        )
        file.write_text(f"---\n{head}---\n{article.body}", "utf-8", newline="")
        if comments:
            file.with_suffix(COMMENTS).write_bytes(msgspec.json.encode(comments))
        count += 1
    return count


def _front_matter(article: Article, aliases: list[str]) -> dict[str, Any]:
    values = {name: getattr(article, name) for name in FIELDS} | {
        "path": article.path.replace("%", "%25"),
        "aliases": aliases,
        "date": article.publish_at,
        "updated": article.updated_at,
        "translation_of": article.family != article.id and article.family,
    }
    return {name: value for name, value in values.items() if value}


def _media(app: AppProtocol, folder: Path) -> int:
    files = list(app.media.all())
    for file in files:
        (folder / file.id).mkdir(parents=True)
        (folder / file.id / file.name).write_bytes(app.media.read(file))
    return len(files)


def _collections(app: AppProtocol, folder: Path) -> dict[str, dict[str, Any]]:
    options = {}
    for definition in app.collections.live():
        if definition.name != ARTICLES:
            folder.mkdir(exist_ok=True)
            options[definition.name] = app.collection(definition.name).options()
            with (folder / f"{definition.name}.jsonl").open("wb") as file:
                for id, source in app.collections.scan(definition):
                    clashes = "_id" in source or "_source" in source
                    line = {"_id": id, **({"_source": source} if clashes else source)}
                    file.write(msgspec.json.encode(line) + b"\n")
    return options
