"""Runs the manual's examples, a page at a time, against a real server.

Every `sh` and `python` block runs, unless `<!-- not run: why -->` stands on the line above it. A `json` block
directly after one is part of the last thing that it prints.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import environment_of, publish

DOCS = Path(__file__).parents[2] / "docs"
EXAMPLE = re.compile(
    r"(?P<skip><!-- not run: .+ -->\n+)?^```(?P<language>sh|python)\n(?P<code>(?s:.*?))^```\n"
    r"(?:\n*```json\n(?P<expected>(?s:.*?))^```)?",
    re.MULTILINE,
)
MOVIES = [
    (
        1,
        "The Godfather",
        1972,
        ["Crime", "Drama"],
        ["Marlon Brando", "Al Pacino"],
        "A crime family's heir.",
        300,
    ),
    (
        2,
        "Planet of the Apes",
        1968,
        ["Science Fiction"],
        ["Charlton Heston"],
        "A crew lands on a planet.",
        200,
    ),
    (
        3,
        "Christopher Robin",
        2018,
        ["Comedy", "Drama"],
        ["Ewan McGregor"],
        "A bear visits an old friend.",
        100,
    ),
]
FIELDS = ("id", "title", "year", "genres", "cast", "summary", "cast_credits")


def examples(page):
    return [each for each in EXAMPLE.finditer(page.read_text()) if not each["skip"]]


def holds(found, expected):
    if isinstance(expected, dict):
        return isinstance(found, dict) and all(
            key in found and holds(found[key], part) for key, part in expected.items()
        )
    if isinstance(expected, list):
        return isinstance(found, list) and len(found) >= len(expected) and all(map(holds, found, expected))
    return found == expected


def printed_objects(output):
    found, at = [], 0
    while (at := output.find("{", at)) >= 0:
        value, at = json.JSONDecoder().raw_decode(output, at)
        found.append(value)
    return found


@pytest.mark.embedded
@pytest.mark.parametrize(
    "page", [page for page in sorted(DOCS.glob("*.md")) if examples(page)], ids=lambda page: page.name
)
def test_examples(page, app, settings, serve, tmp_path):
    movies = [dict(zip(FIELDS, movie, strict=True)) for movie in MOVIES]
    (tmp_path / "movies.jsonl").write_text("".join(f"{json.dumps(movie)}\n" for movie in movies))
    if not any(re.search(r"load movies|PUT \S*/api/movies\W? ", each["code"]) for each in examples(page)):
        app.collection("movies").create(public=True, weight="cast_credits").add(movies)
    publish(app, "Caching notes", "What to keep, and for how long.", tags=["cache"])
    publish(app, "缓存笔记", "留下什么，留多久。", lang="zh", tags=["缓存"])
    host = serve().url.removeprefix("http://")
    environment = os.environ | environment_of(settings) | {"KEY": app.keys.create("write")}
    environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{environment['PATH']}"

    for example in examples(page):
        code = re.sub(r"(localhost|127\.0\.0\.1):8000", host, example["code"])
        if example["language"] == "python":
            command = [sys.executable, "-c", code]
        else:
            command = ["bash", "-ec", f'curl() {{ command curl -sS --fail-with-body "$@"; }}\n{code}']
        run = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=120
        )
        assert run.returncode == 0, f"{code}\n{run.stdout}\n{run.stderr}"
        if example["expected"]:
            assert holds(printed_objects(run.stdout)[-1], json.loads(example["expected"])), (
                f"{code}\n{run.stdout}"
            )
