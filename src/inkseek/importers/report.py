"""The account of an import: what came in, and each thing that did not, with the reason."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

import msgspec
from msgspec import Struct, field

from inkseek.errors import BadInput, TooLarge
from inkseek.messages import Message, message_of

SHOWN_LINKS = 10  # there can be thousands; the JSON form has them all
# What reading a value of an unforeseen shape raises, such as a list where a table belongs.
MALFORMED = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError, re.error)

Unused = Literal["keys", "attributes", "settings"]

# The headings of the report's lists of remarks, by field, in the order in which they are shown.
REMARKS = {
    "skipped": Message("Not imported"),
    "unpublished": Message("Taken off the site, because the old site did not show them"),
    "gone": Message("No longer in the source"),
    "settings": Message("Site settings that were changed"),
    "kept_settings": Message("Site settings that were left as they are"),
    "kept_edits": Message("Changed in Inkseek, so left as they are"),
    "conflicts": Message("Address conflicts"),
    "not_converted": Message("Not converted"),
    "removed_html": Message("Unsafe HTML left out of the page"),
    "missing_images": Message("Missing images"),
    "broken_links": Message("Broken internal links"),
    "notes": Message("Notes"),
}
UNUSED: dict[Unused, Message] = {
    "keys": Message("Front-matter keys and fields that were not used"),
    "attributes": Message("Attributes that were not used"),
    "settings": Message("Settings of the old site that were not used"),
}


class Remark(Struct, omit_defaults=True):
    source: str  # a file, a setting, or a post's `name`
    detail: str  # a `Message`, unless it is only data, such as an address
    # The pipeline fills these in where the source became an article.
    title: str = ""
    id: str = ""
    url: str = ""


class Report(Struct, kw_only=True):
    format: str = ""
    dry_run: bool = False
    created: int = 0
    updated: int = 0
    unchanged: int = 0
    trashed: int = 0
    counts: dict[str, dict[str, int]] = field(default_factory=dict)  # state -> language -> articles
    media: int = 0
    comments: int = 0
    redirects: int = 0
    collections: dict[str, int] = field(default_factory=dict)
    skipped: list[Remark] = field(default_factory=list)
    unpublished: list[Remark] = field(default_factory=list)
    gone: list[Remark] = field(default_factory=list)
    settings: list[Remark] = field(default_factory=list)
    kept_settings: list[Remark] = field(default_factory=list)
    kept_edits: list[Remark] = field(default_factory=list)
    conflicts: list[Remark] = field(default_factory=list)
    not_converted: list[Remark] = field(default_factory=list)
    removed_html: list[Remark] = field(default_factory=list)
    missing_images: list[Remark] = field(default_factory=list)
    broken_links: list[Remark] = field(default_factory=list)
    notes: list[Remark] = field(default_factory=list)
    unknown_shortcodes: dict[str, int] = field(default_factory=dict)
    unused: dict[Unused, dict[str, int]] = field(default_factory=dict)  # kind -> name -> times seen

    def count(self, state: str, lang: str) -> None:
        languages = self.counts.setdefault(state, {})
        languages[lang] = languages.get(lang, 0) + 1

    def count_unused(self, kind: Unused, *names: str) -> None:
        """Each of these was seen once more, and has no effect here."""
        for name in names:
            seen = self.unused.setdefault(kind, {})
            seen[name] = seen.get(name, 0) + 1

    def skip(self, source: str, reason: str) -> None:
        self.skipped.append(Remark(source, reason))

    def note(self, source: str, detail: str) -> None:
        self.notes.append(Remark(source, detail))

    def drafted(self, source: str, reason: str) -> None:
        self.note(source, Message("it is a draft here: {reason}", reason=reason))

    def unconverted(self, source: str, detail: str) -> None:
        if (remark := Remark(source, detail)) not in self.not_converted[-20:]:
            self.not_converted.append(remark)

    @contextmanager
    def skipping(self, source: str) -> Iterator[None]:
        """Turn a failure to read one file or record into a line of the report."""
        try:
            yield
        except (BadInput, TooLarge) as error:
            self.skip(source, message_of(error))
        except MALFORMED as error:
            self.skip(source, Message("malformed: {error}", error=repr(error)))

    def remarks(self) -> dict[str, list[Remark]]:
        """The lists that are not empty, by field."""
        return {name: remarks for name in REMARKS if (remarks := getattr(self, name))}

    def as_json(self) -> bytes:
        """For programs, with each message as its English text."""
        return msgspec.json.encode(self, enc_hook=str)

    def lines(self) -> list[str]:
        lines = [*self._totals(), *self._remarks(), *self._unused(), *self._shortcodes()]
        # A file name or title must not be able to move a terminal's cursor or forge a line.
        return ["".join(c if c.isprintable() else " " for c in line) for line in lines]

    def _totals(self) -> Iterator[str]:
        verb = "Would import" if self.dry_run else "Imported"
        changes = f"{self.created} new, {self.updated} updated, {self.unchanged} unchanged"
        yield f"{verb} from {self.format}: {changes}" + (f", {self.trashed} trashed" if self.trashed else "")
        for state, languages in sorted(self.counts.items(), key=lambda item: item[0] != "published"):
            yield f"  {state}: " + ", ".join(f"{lang} {count}" for lang, count in sorted(languages.items()))
        yield f"  media files: {self.media}, redirects: {self.redirects}, comments: {self.comments}"
        for name, count in self.collections.items():
            yield f"  collection {name}: {count} documents"

    def _remarks(self) -> Iterator[str]:
        for name, remarks in self.remarks().items():
            shown = remarks[:SHOWN_LINKS] if name in ("missing_images", "broken_links") else remarks
            yield from ("", f"{REMARKS[name]} ({len(remarks)}):")
            yield from (f"  {remark.source}: {remark.detail}" for remark in shown)
            if more := len(remarks) - len(shown):
                yield f"  and {more} more, which --json lists"

    def _unused(self) -> Iterator[str]:
        for kind, seen in self.unused.items():
            yield from ("", f"{UNUSED[kind]} ({len(seen)}):")
            yield "  " + ", ".join(f"{name} ({count})" for name, count in commonest_first(seen))

    def _shortcodes(self) -> Iterator[str]:
        if not self.unknown_shortcodes:
            return
        ranked = commonest_first(self.unknown_shortcodes)
        yield from ("", f"Unknown shortcodes ({len(ranked)}), shown as their text or as [name]:")
        yield from (f"  {name}: {count}" for name, count in ranked)
        yield "  To convert one, give it a template in inkseek.toml's `shortcodes` setting and import again:"
        yield "    [shortcodes]"
        yield f'    "{ranked[0][0]}" = "Markdown, with {{body}} and arguments such as {{0}} or {{src}}"'


def commonest_first(counts: dict[str, int]) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda item: -item[1])


def dumps(outcome: Report | str) -> str:
    """A report, or the reason why there is none, as text from which it can still be translated."""
    return msgspec.json.encode(outcome, enc_hook=_with_template).decode()


def loads(text: str) -> Report | str:
    try:
        outcome = json.loads(text, object_hook=_from_template)
    except ValueError:
        return text  # the first release stored its reports as English text, and its data must still open
    return outcome if isinstance(outcome, str) else msgspec.convert(outcome, Report)


def _with_template(value: object) -> object:
    if isinstance(value, Message):
        return {"template": value.template, "values": value.values}
    return message_of(value) if isinstance(value, Exception) else str(value)


def _from_template(table: dict[str, Any]) -> object:
    # A table of counts may have a key of this name too, but no text under it.
    return Message(table["template"], **table["values"]) if isinstance(table.get("template"), str) else table
