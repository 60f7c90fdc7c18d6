"""Any number of articles, half of them Chinese, from the text of a real bilingual blog; and more films."""

import gzip
import json
import random
import re
import tarfile
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

import yaml

LANGUAGES = ("en", "zh")
FIRST_DATE = datetime(2015, 1, 1, tzinfo=UTC)
POST = re.compile(r"content/(en|zh)/blog/.+/[^_/][^/]*\.md$")
CODE_SHORTCODE = re.compile(r"\{\{< /?text\b ?(?:syntax=)?\"?(\w*)[^>]*>\}\}")
OTHER_SHORTCODE = re.compile(r"\{\{<[^{]*?>\}\}")
BLOCK = re.compile(r" *```.*?```|\S.*?(?=\n\n|\Z)", re.DOTALL)


def articles(data: Path, count: int, body_bytes: int) -> Iterator[dict]:
    """Each takes a post's title and tags, and a run of whole paragraphs from anywhere in its language."""
    posts = _posts(data / "hugo-blog.tar.gz")
    draw = random.Random(1)
    for number in range(count):
        lang = LANGUAGES[number % 2]
        heads, blocks = posts[lang]
        head = heads[number // 2 % len(heads)]
        body, size, at = [], 0, draw.randrange(len(blocks))
        while size < body_bytes:
            body.append(blocks[(at + len(body)) % len(blocks)])
            size += len(body[-1].encode())
        yield {
            "title": f"{head['title']} {number}",
            "body": "\n\n".join(body),
            "lang": lang,
            "status": "published",
            "tags": [str(tag) for tag in head.get("keywords") or ()],
            "publish_at": FIRST_DATE + timedelta(days=3650) * number / count,
            "path": f"/{lang}/posts/{number}/",
        }


@cache
def _posts(archive: Path) -> dict[str, tuple[list[dict], list[str]]]:
    posts = {lang: ([], []) for lang in LANGUAGES}
    with tarfile.open(archive) as files:
        for member in files:
            if found := POST.search(member.name):
                _, head, body = files.extractfile(member).read().decode().split("---", 2)
                body = OTHER_SHORTCODE.sub("", CODE_SHORTCODE.sub(r"```\1", body))
                heads, blocks = posts[found[1]]
                heads.append(yaml.safe_load(head))
                blocks += BLOCK.findall(body)
    return posts


def remakes(source: Path, target: Path, times: int = 10) -> Path:
    """Write each film so many times, with a title, a summary and a cast from three different ones."""
    with gzip.open(source) as lines:
        films = list(map(json.loads, lines))
    draw = random.Random(1)
    with gzip.open(target, "wt", compresslevel=1) as file:
        for number, film in enumerate(films * times):
            borrowed = {field: draw.choice(films).get(field) for field in ("summary", "cast")}
            print(json.dumps(film | borrowed | {"id": f"film-{number}"}), file=file)
    return target
