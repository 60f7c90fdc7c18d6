"""The account of an import: what came in, and each thing that did not, with the reason."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import Struct, field

from inkseek.errors import BadInput, TooLarge

SHOWN_LINKS = 10  # there can be thousands; the JSON form has them all
# What reading a value of an unforeseen shape raises, such as a list where a table belongs.
MALFORMED = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError, re.error)


class Remark(Struct, frozen=True):
    source: str
    detail: str


class Report(Struct, kw_only=True):
    format: str = ""
    dry_run: bool = False
    created: int = 0
    updated: int = 0
    unchanged: int = 0
    counts: dict[str, dict[str, int]] = field(default_factory=dict)  # state -> language -> articles
    media: int = 0
    comments: int = 0
    redirects: int = 0
    collections: dict[str, int] = field(default_factory=dict)
    skipped: list[Remark] = field(default_factory=list)
    kept_edits: list[Remark] = field(default_factory=list)
    conflicts: list[Remark] = field(default_factory=list)
    not_converted: list[Remark] = field(default_factory=list)
    removed_html: list[Remark] = field(default_factory=list)
    missing_images: list[Remark] = field(default_factory=list)
    broken_links: list[Remark] = field(default_factory=list)
    notes: list[Remark] = field(default_factory=list)
    unknown_shortcodes: dict[str, int] = field(default_factory=dict)

    def count(self, state: str, lang: str) -> None:
        languages = self.counts.setdefault(state, {})
        languages[lang] = languages.get(lang, 0) + 1

    def skip(self, source: str, reason: str) -> None:
        self.skipped.append(Remark(source, reason))

    def note(self, source: str, detail: str) -> None:
        self.notes.append(Remark(source, detail))

    def unconverted(self, source: str, detail: str) -> None:
        if (remark := Remark(source, detail)) not in self.not_converted[-20:]:
            self.not_converted.append(remark)

    @contextmanager
    def skipping(self, source: str) -> Iterator[None]:
        """Turn a failure to read one file or record into a line of the report."""
        try:
            yield
        except (BadInput, TooLarge) as error:
            self.skip(source, str(error))
        except MALFORMED as error:
            self.skip(source, f"malformed: {error!r}")

    def lines(self) -> list[str]:
        lines = [*self._totals(), *self._remarks(), *self._shortcodes()]
        # A file name or title must not be able to move a terminal's cursor or forge a line.
        return ["".join(c if c.isprintable() else " " for c in line) for line in lines]

    def _totals(self) -> Iterator[str]:
        verb = "Would import" if self.dry_run else "Imported"
        changes = f"{self.created} new, {self.updated} updated, {self.unchanged} unchanged"
        yield f"{verb} from {self.format}: {changes}"
        for state, languages in sorted(self.counts.items(), key=lambda item: item[0] != "published"):
            yield f"  {state}: " + ", ".join(f"{lang} {count}" for lang, count in sorted(languages.items()))
        yield f"  media files: {self.media}, redirects: {self.redirects}, comments: {self.comments}"
        for name, count in self.collections.items():
            yield f"  collection {name}: {count} documents"

    def _remarks(self) -> Iterator[str]:
        for heading, remarks, most in (
            ("Not imported", self.skipped, None),
            ("Changed in Inkseek, so left as they are", self.kept_edits, None),
            ("Address conflicts", self.conflicts, None),
            ("Not converted", self.not_converted, None),
            ("Unsafe HTML left out of the page", self.removed_html, None),
            ("Missing images", self.missing_images, SHOWN_LINKS),
            ("Broken internal links", self.broken_links, SHOWN_LINKS),
            ("Notes", self.notes, None),
        ):
            if remarks:
                yield from ("", f"{heading} ({len(remarks)}):")
                yield from (f"  {remark.source}: {remark.detail}" for remark in remarks[:most])
            if most and len(remarks) > most:
                yield f"  and {len(remarks) - most} more, which --json lists"

    def _shortcodes(self) -> Iterator[str]:
        if not self.unknown_shortcodes:
            return
        ranked = sorted(self.unknown_shortcodes.items(), key=lambda item: -item[1])
        yield from ("", f"Unknown shortcodes ({len(ranked)}), shown as their text or as [name]:")
        yield from (f"  {name}: {count}" for name, count in ranked)
        yield "  To convert one, give it a template in inkseek.toml's `shortcodes` setting and import again:"
        yield "    [shortcodes]"
        yield f'    "{ranked[0][0]}" = "Markdown, with {{body}} and arguments such as {{0}} or {{src}}"'
