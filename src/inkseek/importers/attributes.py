"""Attribute lists, which kramdown writes as `{: .wide width="300" }` and Hugo's Goldmark without the colon.

Those that have a meaning here are rewritten in our spelling. The report counts the others.
"""

import re

from inkseek.importers import markdown
from inkseek.importers.report import Report
from inkseek.importers.shortcodes.shapes import CALLOUTS
from inkseek.markup.attribute_lists import CLASSES, SIZES

ATTRIBUTE = re.compile(
    r"""(#[^\s,}]++|\.[^\s.#,}]++)|([\w-]++)(?: ?= ?(?:"([^"]*+)"|'([^']*+)'|([^\s,]++)))?"""
)
PICTURE = r"!\[[^\[\]\n]*+\](?:\((?:[^()\n]++|\([^()\n]*+\))*+\)|\[[^\[\]\n]*+\])"
HEADING = re.compile(r"#{1,6} ")
NOT_A_PARAGRAPH = re.compile(r"[|<]|(?:[-*+]|\d+\.) ")

Attributes = dict[str, str]  # a class or an id is a name too, with its dot or hash sign


class AttributeLists:
    """`inside` is a pattern for a whole list, with one group for what stands between its braces."""

    def __init__(self, inside: str, report: Report) -> None:
        self._report = report
        self._on_own_line = re.compile(rf"([ \t]*+){inside}[ \t]*+")
        self._of_picture = re.compile(rf"({PICTURE})((?:{inside})+)")
        self._of_heading = re.compile(rf"^(#{{1,6}} [^\n{{]++){inside}[ \t]*+$", re.M)
        self._any = re.compile(rf"(?<!\n){inside}")

    def of_blocks(self, prose: str) -> str:
        """A list on a line of its own belongs to the block above it or, after an empty line, below it."""
        lines: list[str] = []
        start = 0
        waiting: Attributes = {}
        for line in [*prose.split("\n"), ""]:
            if found := self._on_own_line.fullmatch(line):
                waiting |= parse(found[2])
                if not lines[start:] and lines != [""]:
                    continue
            elif line.strip():
                lines.append(line)
                continue
            if lines == [""] and waiting:  # the prose starts on the last line of a code block
                lines += self._of_code(waiting)
            elif waiting:
                lines[start:] = self._of_block(lines[start:], waiting)
            lines += [] if found else [line]
            start, waiting = len(lines), {}
        return "\n".join(lines[:-1])

    def of_headings(self, prose: str) -> str:
        return self._of_heading.sub(lambda found: self._heading(found[1], parse(found[2])), prose)

    def of_spans(self, prose: str) -> str:
        """Not those on lines of their own, which `of_blocks` has dealt with."""
        prose = self._of_picture.sub(lambda found: self._picture(found[1], parse(found[2])), prose)
        return self._any.sub(lambda found: self._drop(parse(found[1])), prose)

    def _of_code(self, attributes: Attributes) -> list[str]:
        """Our renderer reads the two that the Chirpy theme has."""
        kept = f' file="{attributes.pop("file")}"' if "file" in attributes else ""
        kept += " .nolineno" * (attributes.pop(".nolineno", None) is not None)
        self._drop(attributes)
        return [f"{{:{kept} }}"] * bool(kept)

    def _of_block(self, lines: list[str], attributes: Attributes) -> list[str]:
        text = "\n".join(lines).lstrip()
        indent = lines[0][: len(lines[0]) - len(lines[0].lstrip())] if lines else ""
        if lines and HEADING.match(lines[-1]):
            return [*lines[:-1], self._heading(lines[-1], attributes)]
        if re.fullmatch(PICTURE, text.rstrip()):
            return [indent + self._picture(text.rstrip(), attributes)]
        if text and not NOT_A_PARAGRAPH.match(text) and (kind := _take_callout(attributes)):
            bare = "\n".join(re.sub(r"^[ \t]*+> ?", "", line.removeprefix(indent)) for line in lines)
            lines = [indent + line for line in markdown.callout(kind, "", bare).split("\n")] + [""]
        self._drop(attributes)
        return lines

    def _heading(self, heading: str, attributes: Attributes) -> str:
        id = next((name for name in attributes if name[0] == "#"), "")
        self._drop({name: "" for name in attributes if name != id})
        return f"{heading}{{{id}}}" if id else heading.rstrip()

    def _picture(self, picture: str, attributes: Attributes) -> str:
        kept = []
        for name, value in attributes.items():
            size = markdown.size(**{SIZES[name]: value}) if name in SIZES else ""
            kept.append(
                size or (name if name[0] == "." and name[1:] in CLASSES else self._drop({name: value}))
            )
        return picture + f"{{{' '.join(filter(None, kept))}}}" * any(kept)

    def _drop(self, attributes: Attributes) -> str:
        self._report.count_unused("attributes", *("#id" if name[0] == "#" else name for name in attributes))
        return ""


def parse(text: str) -> Attributes:
    attributes: Attributes = {}
    for marked, name, *values in ATTRIBUTE.findall(text):
        value = "".join(values)
        if name in ("class", "id"):
            attributes |= {f"{'.' if name == 'class' else '#'}{word}": "" for word in value.split()}
        else:
            attributes[marked or name] = value
    return attributes


def _take_callout(attributes: Attributes) -> str:
    """Themes mark them with a class, such as `.prompt-tip`, `.notice--warning` or `.note`."""
    for kind, names in CALLOUTS.items():
        for name in attributes:
            if name[0] == "." and names.intersection(re.split("[-_]+", name[1:])):
                del attributes[name]
                return kind
    return ""
