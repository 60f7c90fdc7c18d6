"""Where an article's headings stand in its plain text, so that a match there can link to its section."""

from collections.abc import Iterable

from inkseek.markup.headings import Heading


def section_starts(text: str, toc: Iterable[Heading]) -> list[tuple[int, str]]:
    """Each heading's offset in `text`, with its anchor. A heading is a line of its own there."""
    starts, offset, lines = [], 0, f"\n{text}\n"
    for heading in toc:
        if (found := lines.find(f"\n{heading.text}\n", offset)) >= 0:
            starts.append((found, heading.id))
            offset = found + 1
    return starts
