"""What other Markdown renderers read differently, rewritten so that ours shows the same."""

import re
from functools import lru_cache

import comrak

from inkseek.importers.attributes import AttributeLists
from inkseek.importers.markdown import outside_code, outside_fences, size, split_fences
from inkseek.importers.post_fields import Fields
from inkseek.importers.report import Report
from inkseek.importers.shortcodes.shapes import callout_kind

PLAIN_LINE_END = re.compile(r"(?<=[^\s\\|>$}])\n(?=[ \t>]*+(?![-*+] |\d+[.)] |[#|<$]|[-=]{3}|\{%)\S)")
HTML_BEFORE_MARKDOWN = re.compile(
    r"^ {0,3}<(?!pre|code|script|style|textarea|http)[^\n]*>[ \t]*+\n"
    r"(?=```|#{1,6} |\*\*|!?\[|[-*>] |\d+\. |\|)",
    re.M,
)
DISPLAY_MATH = re.compile(r"(\$\$[^$]*+\$\$)")
CONTENTS_MARK = re.compile(r"^(?:\[toc\]|\[\[_?toc_?\]\]|@\[toc\])[ \t]*+$", re.M | re.I)
CALLOUT_MARK = re.compile(r"^([ \t]*+> ?)\[!(\w++)\][-+]?", re.M)
SIGN = re.compile(r"\[(?:!\w|_?(?i:toc))")  # of either, and quicker to look for
IMAGE_SIZE = re.compile(r"(\]\([^\s()]++) =(\d*+)x(\d*+)\)")
# A formula between \( \) or \[ \], whose backslashes are doubled where Markdown would have taken one.
BRACKETED_MATH = re.compile(r"(?<!\\)(\\\\?)([(\[])((?:(?!\1[()\[\]]|\n\n|`).)++)\1[)\]]", re.S)
MATH_SWITCHES = ("math", "math.enable", "mathjax", "katex", "latex", "usemath", "usemathjax")
MATH_KEYS = [f"{table}{name}" for table in ("", "params.") for name in MATH_SWITCHES]  # Hugo has `params`
GOLDMARK_ATTRIBUTES = r"\{ ?((?:[.#][a-zA-Z]|[\w-]++=[\"\d])[^{}\n]*+)\}"
EMOJI = re.compile(r"(?<![a-zA-Z0-9:/]):[a-z0-9_+-]{1,40}+:")
WITH_EMOJI = comrak.ExtensionOptions()
WITH_EMOJI.shortcodes = True


def standard(text: str, *settings: Fields) -> str:
    """For the additions that editors and themes share. `settings` are the post's and the site's."""
    has_math = any(fields.flag(name) for fields in settings for name in MATH_KEYS)

    def plain(prose: str) -> str:
        prose = IMAGE_SIZE.sub(_sized, CALLOUT_MARK.sub(_callout, CONTENTS_MARK.sub("", prose)))
        return BRACKETED_MATH.sub(_formula, prose) if has_math else prose

    return outside_code(text, plain) if has_math or SIGN.search(text) or IMAGE_SIZE.search(text) else text


def _sized(found: re.Match[str]) -> str:
    return f"{found[1]}){{{size(found[2], found[3])}}}".removesuffix("{}")


def _callout(mark: re.Match[str]) -> str:
    return f"{mark[1]}[!{callout_kind({mark[2].lower()})}]"


def _formula(found: re.Match[str]) -> str:
    slashes, bracket, tex = found.groups()
    tex = re.sub(r"\\([\\_*{}])", r"\1", tex) if len(slashes) == 2 else tex
    return f"$`{tex.strip()}`$" if bracket == "(" else f"$${tex}$$"


def with_goldmark_attributes(text: str, of_blocks: bool, report: Report) -> str:
    """`{.class #id}` after a heading and, where the site switches them on, under any block."""
    lists = AttributeLists(GOLDMARK_ATTRIBUTES, report)

    def plain(prose: str) -> str:
        return lists.of_headings(lists.of_blocks(prose) if of_blocks else prose)

    return outside_fences(text, plain) if "{" in text else text


def with_emoji(text: str) -> str:
    return outside_code(text, lambda prose: EMOJI.sub(lambda name: _emoji(name[0]), prose))


@lru_cache(1000)
def _emoji(name: str) -> str:
    shown = comrak.render_markdown(name, WITH_EMOJI).removeprefix("<p>").removesuffix("</p>\n")
    return name if shown.isascii() else shown


def with_hard_breaks(text: str) -> str:
    """For generators that show every line break of a paragraph."""

    def broken(prose: str) -> str:
        pieces = DISPLAY_MATH.split(prose)
        return "".join(
            piece if n % 2 else PLAIN_LINE_END.sub("  \n", piece) for n, piece in enumerate(pieces)
        )

    return outside_fences(text, broken)


def with_loose_html(text: str) -> str:
    """For generators that read Markdown straight after a line of HTML, with no blank line between."""
    pieces = list(split_fences(text))
    for index, (piece, fenced) in enumerate(pieces):
        if not fenced:
            fence_follows = index + 1 < len(pieces)
            piece = HTML_BEFORE_MARKDOWN.sub(r"\g<0>\n", piece + "```" * fence_follows)
            pieces[index] = piece.removesuffix("```" * fence_follows), False
    return "".join(piece for piece, _ in pieces)
