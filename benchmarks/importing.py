"""Moving in and out: the real bilingual blog, a large Hugo site, and its export."""

import json
import shutil
import tarfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Bench, Row, corpus
from benchmarks.harness.folder import Folder
from benchmarks.harness.processes import Cost
from benchmarks.peers import wordpress

POST_BYTES = 8000


def run(bench: Bench) -> Iterator[Row]:
    size = 200 if bench.quick else 10_000
    yield from (_large if bench.large else _usual)(bench, size)


def _usual(bench: Bench, size: int) -> Iterator[Row]:
    yield _real_blog(bench)
    yield _beside_wordpress(bench)
    source, folder = _hugo_site(bench, size), bench.folder()
    first = _import(folder, source, created=size)
    yield Row(f"Import {size:,} posts of 8 KB, until searchable", first.seconds, "s", under=75)
    yield Row("Import them again, unchanged", _import(folder, source, unchanged=size).seconds, "s")
    yield Row("Export them", folder.command("export", bench.scratch / "export").seconds, "s")


def _large(bench: Bench, size: int) -> Iterator[Row]:
    small, large = (_import(bench.folder(), _hugo_site(bench, n), created=n) for n in (size, size * 10))
    yield Row(f"Import {size * 10:,} posts, until searchable", large.seconds, "s")
    yield Row(f"Its time a post, over that of {size:,} posts", large.seconds / small.seconds / 10, under=1.5)
    yield Row("Its peak memory", large.peak_mb, "MB", under=500)


def _real_blog(bench: Bench) -> Row:
    with tarfile.open(bench.data / "hugo-blog.tar.gz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # Python 3.11.4 and later
        archive.extractall(bench.scratch)
    cost = _import(bench.folder(), bench.scratch / "hugo-blog", created=280)
    return Row("Import the bilingual Hugo blog, until searchable", cost.seconds, "s", under=5)


def _beside_wordpress(bench: Bench) -> Row:
    """WordPress is handed ready HTML, and builds no search index."""
    size = bench.scale(1000) if bench.quick else 1000
    theirs = wordpress.site(bench).import_seconds
    ours = _import(bench.folder(), _hugo_site(bench, size), created=size).seconds
    return Row(f"Import {size:,} posts", ours, "s", peer="WordPress", theirs=theirs, times=2)


def _import(folder: Folder, source: Path, **expected: int) -> Cost:
    cost = folder.command("import", source, "--json")
    report = json.loads(cost.stdout)
    assert {name: report[name] for name in expected} == expected, report["skipped"][:5]
    return cost


def _hugo_site(bench: Bench, size: int) -> Path:
    root = bench.scratch / "hugo-site"
    shutil.rmtree(root, ignore_errors=True)
    (root / "content/posts").mkdir(parents=True)
    (root / "hugo.toml").write_text("".join(f"[languages.{lang}]\n" for lang in corpus.LANGUAGES))
    for number, article in enumerate(corpus.articles(bench.data, size, POST_BYTES)):
        fields = {
            "title": article["title"],
            "tags": article["tags"],
            "date": article["publish_at"].isoformat(),
        }
        head = "".join(f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in fields.items())
        file = root / f"content/posts/{number}.{article['lang']}.md"
        file.write_text(f"---\n{head}---\n{article['body']}", "utf-8")
    return root
