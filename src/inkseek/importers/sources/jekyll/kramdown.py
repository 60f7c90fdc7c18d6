"""What kramdown, Jekyll's renderer, adds to Markdown."""

import re

from inkseek.importers import dialects, markdown
from inkseek.importers.attributes import AttributeLists
from inkseek.importers.report import Report

COMMENT = re.compile(r"(\{::comment\}(?:(?!\{::comment\}|\{:/(?:comment)?\}).)*+\{:/(?:comment)?\})", re.S)
CONTENTS = re.compile(r"^(?:[-*]|1\.) [^\n]*\n\{:\s?toc\s?\}[ \t]*$", re.M)  # the item that it replaces
ATTRIBUTES = r"\{:([^{}\n]*+)\}"
MARKDOWN_INSIDE = re.compile(r"""(<\w++[^<>]{0,200}) markdown=["']?(?:1|block)["']?([^<>]*+>)""")
FORMULA = re.compile(r"\$\$([^$]++)\$\$")
TABLE = re.compile(r"(?:\A|(?<=\n\n))(?:\|[^\n]*+(?:\n|\Z))++")


def to_commonmark(text: str, report: Report) -> str:
    lists = AttributeLists(ATTRIBUTES, report)

    def plain(prose: str) -> str:
        return MARKDOWN_INSIDE.sub(r"\1\2\n\n", FORMULA.sub(_formula, prose))

    if "{:" in text:
        text = markdown.outside_code(
            markdown.without_comments(text, COMMENT), lambda prose: CONTENTS.sub("", prose)
        )
        text = markdown.outside_fences(text, lambda prose: lists.of_headings(lists.of_blocks(prose)))
        text = markdown.outside_code(text, lists.of_spans)
    text = markdown.outside_fences(markdown.outside_code(text, plain), lambda prose: TABLE.sub(_table, prose))
    return dialects.with_loose_html(text)


def _formula(found: re.Match[str]) -> str:
    """Two dollar signs mark every formula, and only one on lines of its own is a block."""
    before, after = (
        found.string[max(found.start() - 9, 0) : found.start()],
        found.string[found.end() : found.end() + 9],
    )
    alone = not before.rpartition("\n")[2].strip(" \t>") and not after.partition("\n")[0].strip()
    return found[0] if alone or "\n" in found[1] else f"$`{found[1].strip()}`$"


def _table(table: re.Match[str]) -> str:
    """It needs no header, and may have rules between its rows and bars in its code."""
    pieces = markdown.split_code(table[0])
    text = "".join(re.sub(r"(?<!\\)\|", r"\\|", piece) if code else piece for piece, code in pieces)
    lines = text.splitlines(keepends=True)
    is_rule = [not line.strip("-=|:+ \t\n") and bool(re.search("[-=]", line)) for line in lines]
    rows = [line for line, rule in zip(lines, is_rule, strict=True) if not rule]
    if not rows or len(lines) == 1:
        return table[0]
    width = len(re.findall(r"(?<!\\)\|", rows[0].strip().removesuffix("|")))
    at = lines.index(rows[0]) + 1
    rule = lines[at] if is_rule[at : at + 1] == [True] else ""
    head = rows.pop(0) if rule else "| " * width + "|\n"
    fits = re.fullmatch(rf"(?:\|[ \t]*:?-+:?[ \t]*){{{width}}}\|?\s*", rule)
    return head + (rule if fits else "|-" * width + "|\n") + "".join(rows)
