"""Articles that live in an Elasticsearch or OpenSearch index."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import islice
from typing import Any

from inkseek.articles.validation import ID
from inkseek.collections.remote import RemoteIndex
from inkseek.errors import BadInput
from inkseek.importers import html
from inkseek.importers.model import Post
from inkseek.importers.options import ImportOptions
from inkseek.importers.post_fields import NAMES, Fields, count, plain_name, texts
from inkseek.importers.report import Report
from inkseek.importers.sources.source import Source
from inkseek.messages import Message
from inkseek.settings import Settings

SAMPLE_SIZE = 200
BLOCK_TAG = re.compile(r"<(?:p|div|h[1-6]|ul|ol|br|section|article|table|blockquote|pre)\b[^<>]*+>", re.I)
MARKDOWN_SIGN = re.compile(r"^(?:#{1,6} |```|[-*] \S)|\]\([^\s()]++\)", re.M)
DRAFT_WORD = re.compile(r"draft|edit|private|pending|unpublished|hidden|草稿|编辑|編輯|未发布|私密", re.I)
# Parts of names that suggest a field, for the command we propose.
HINTS = {
    "title": "title headline name subject",
    "body": "body content text html markdown article",
    "date": "date time",
    "summary": "summary intro desc abstract",
    "cover": "cover pic img image thumb",
    "views": "view read click hit visit",
    "tags": "tag categor keyword",
    "author": "author writer",
    "lang": "lang",
}


class IndexSource(Source):
    format = "a search index"

    def __init__(self, url: str, settings: Settings, options: ImportOptions, report: Report) -> None:
        super().__init__(options, report)
        self._index = RemoteIndex(url, settings)
        known = self._index.fields()
        if not options.fields:
            raise BadInput(self._advice(known))
        # A misspelt draft marker would publish every draft.
        for name in (*",".join(options.fields.values()).split(","), *options.draft_when):
            if not any(f"{field}.".startswith(f"{name}.") for field in known):
                raise BadInput(f"{self._index.address} has no field {name!r}. It has: {', '.join(known)}")
        for name in options.draft_when.keys() - known.keys():
            raise BadInput(f"{name!r} holds other fields. Give --draft-when one of those.")
        aliases = self._index.aliases()

        def stored(names: Iterable[str]) -> list[str]:
            return [each for name in names for each in (name, *sorted(aliases.get(name, ())))]

        self.options = replace(
            options,
            fields={ours: ",".join(stored(theirs.split(","))) for ours, theirs in options.fields.items()},
            draft_when={each: value for name, value in options.draft_when.items() for each in stored([name])},
        )
        self._markers = {name: stored([name]) for name in options.draft_when}

    @property
    def identity(self) -> str:
        return self._index.address.rpartition("/")[2]  # the server may be reached by many names

    def posts(self) -> Iterator[Post]:
        unseen = set(self._markers)
        for id, document in self._index.documents():
            fields = Fields(document, self.options)
            unseen = {
                name for name in unseen if all(fields.get(each) is None for each in self._markers[name])
            }
            with self.reading(id, id):
                yield self._read(id, fields)
        # As with a constant field, or one that `_source` leaves out. Nothing has been saved yet.
        for name in unseen:
            raise BadInput(
                f"No document of {self._index.address} holds {name!r}, so it cannot mark the drafts."
            )

    def _read(self, id: str, fields: Fields) -> Post:
        body = "\n\n".join(next((texts(value) for value in fields.values("body")), [])).replace("\0", "")
        post = fields.post(id, html.to_markdown(body) if _is_html(body) else body)
        if not (post.title or body):
            raise BadInput(Message("it has neither a title nor a body"))
        post.path = fields.first("path") if "path" in self.options.fields else ""
        post.views = count(fields.values("views"))
        if ID.fullmatch(id):
            post.id = id
        else:
            post.aliases.append(f"/result/{id}")
        self.report.count_unused("keys", *fields.unused())
        return post

    def _advice(self, known: dict[str, str]) -> str:
        with closing(self._index.documents()) as documents:  # type: ignore[type-var]
            sample = [Fields(document, self.options) for _, document in islice(documents, SAMPLE_SIZE)]
        values = {name: Counter(filter(None, (_shown(each.get(name)) for each in sample))) for name in known}
        lines = [f"{self._index.address} has {self._index.count():,} documents, with these fields:"]
        for name, kind in known.items():
            examples = [value for value, _ in values[name].most_common(3 if len(values[name]) < 6 else 1)]
            lines.append(f"  {name} ({kind}): {' | '.join(examples)}")
        command = ["inkseek", "import", self._index.address]
        for ours, theirs in _guess_fields(known).items():
            command += ["--map", f"{ours}={theirs}"]
        marks = [f"{name}={value}" for name in known if len(values[name]) < 6 for value in values[name]]
        marks = [mark for mark in marks if DRAFT_WORD.search(mark.replace("=True", "").rpartition("=")[2])]
        command += ["--draft-when", marks[0]] if marks else []
        lines += ["Say which field is which, for instance:", f"  {shlex.join(command)}"]
        lines.append("Documents are published unless --draft-when FIELD=VALUE marks them as drafts.")
        return "\n".join(lines)


def _guess_fields(known: dict[str, str]) -> dict[str, str]:
    guessed: dict[str, str] = {}
    for ours, hints in HINTS.items():
        free = [name for name in known if name not in guessed.values()]
        exact = [name for usual in NAMES[ours].split() for name in free if plain_name(name) == usual]
        alike = [name for hint in hints.split() for name in free if hint in name.lower()]
        if found := exact or alike:
            guessed[ours] = found[0]
    return guessed


def _is_html(text: str) -> bool:
    return bool(BLOCK_TAG.search(text)) and (text.rstrip().endswith("</p>") or not MARKDOWN_SIGN.search(text))


def _shown(value: Any) -> str:
    return "".join(c if c.isprintable() else " " for c in ", ".join(texts(value))[:60])
