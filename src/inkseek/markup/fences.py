"""What the first line of a code fence says, in the spellings of Hugo, Hexo, Jekyll and others."""

import re

from msgspec import Struct

LANGUAGE = re.compile(r"[\s{.]*([\w+#-]+)(?![\w+#-]|\s*=)")
NAMES = {
    "title": ("title", "file", "filename", "caption"),
    "numbers": (
        "linenos",
        "lineno",
        "line_number",
        "line-numbers",
        "linenumbers",
        "showlinenumbers",
        "numberlines",
    ),
    "start": ("start", "linenostart", "first_line", "linenums", "startfrom"),
    "marks": ("hl_lines", "mark_lines", "highlight"),
    "marks_as_numbered": ("mark",),  # Hexo counts these from `first_line`
}
MEANINGS = {name: meaning for meaning, names in NAMES.items() for name in names}
PART = re.compile(
    r"""\{(?P<lines>\d[\d\s,-]*)\}|\[(?P<label>[^\]]+)\]|(?P<link>https?://\S+)"""
    rf"""|(?P<name>[\w-]+(?=\s*=)|(?:{"|".join(MEANINGS)})(?=:))\s*[=:]\s*"""
    r"""(?P<value>"[^"]*"|'[^']*'|\[[^\]]*\]|(?:[^\s,}]|,(?=\d))*)"""
    r"""|(?P<word>[^\s{},]+)""",
    re.IGNORECASE,
)
ATTACHED = re.compile(r"(?:,[\w-]+)+")  # flags for other tools, as in `rust,no_run`
RANGE = re.compile(r"(\d{1,9})(?:\s*-\s*(\d{1,9}))?")
NO = ("false", "no", "off", "0")


class Fence(Struct, frozen=True):
    language: str
    title: str
    link: str  # where the code comes from
    first_number: int | None  # None if the lines are not numbered
    marks: list[range]  # the first line is 1
    unknown: list[str]  # the names of the options that mean nothing here


def read_fence(info: str) -> Fence:
    named = LANGUAGE.match(info)
    rest = info[named.end() :] if named else info
    said: dict[str, str] = {}
    words, unknown = [], []
    for part in PART.finditer(rest):
        word = (part["word"] or "").removeprefix(":")
        if part["name"] and part["name"].lower() not in MEANINGS:
            unknown.append(part["name"])
        elif part["name"]:
            said[MEANINGS[part["name"].lower()]] = part["value"].strip("\"'")
        elif part["lines"]:
            said["marks"] = part["lines"]
        elif part["link"]:
            said["link"] = part["link"]
        elif (flag := word.lower().lstrip(".")) in NAMES["numbers"] or flag == "nolineno":
            said["numbers"] = "no" if flag == "nolineno" else "yes"
        elif _is_in_braces(rest, part.start()) or ATTACHED.fullmatch(rest, 0, part.end()):
            unknown += filter(None, [word])
        elif "link" not in said:
            words.append(part["label"] or word)
    start = RANGE.match(said.get("start", ""))
    first = int(start[1]) if start else 1
    is_numbered = said.get("numbers", "yes" if start else "no").lower() not in NO
    return Fence(
        language=named[1].lower() if named else "",
        title=said.get("title") or " ".join(words).strip(),
        link=said.get("link", ""),
        first_number=first if is_numbered else None,
        marks=_ranges(said.get("marks", ""), 1) + _ranges(said.get("marks_as_numbered", ""), first),
        unknown=unknown,
    )


def _is_in_braces(text: str, position: int) -> bool:
    return text.rfind("{", 0, position) > text.rfind("}", 0, position)


def _ranges(text: str, first: int) -> list[range]:
    return [range(int(low) - first + 1, int(high or low) - first + 2) for low, high in RANGE.findall(text)]
