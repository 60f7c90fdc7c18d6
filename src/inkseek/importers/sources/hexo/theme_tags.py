"""The tag plugins that Hexo's themes share: NexT's, Butterfly's, Fluid's, Volantis's and their relatives'."""

import re
from contextlib import suppress
from html import escape

from inkseek.errors import BadInput
from inkseek.importers import markdown
from inkseek.importers.files import frontmatter
from inkseek.importers.shortcodes import shapes
from inkseek.importers.shortcodes.tags import Block, Tag
from inkseek.importers.sources import theme_settings

PART_MARK = re.compile(r"<!-- ?(?:tab|timeline)\b([^@>]{0,200}?)(?:@[^>]{0,50})?-->")
PART_END = re.compile(r"<!-- ?end(?:tab|timeline) ?-->")
ELEMENTS = {"kbd": "kbd", "u": "u", "emp": "em", "wavy": "u", "del": "del", "sup": "sup", "sub": "sub"}
ELEMENTS |= {"mark": "mark", "psw": "span"}
STYLES = shapes.STYLES | {
    "checked",
    "open",
    "minus",
    "plus",
    "times",
    "left",
    "center",
    "right",
    "logo",
    "code",
}
STYLES |= {"small", "large", "huge", "ultra", "subtitle", "h1", "h2", "h3", "h4", "h5", "quote", "done", "up"}
SWITCHES = re.compile(r"(?:, *(?:true|false|checked) *)+$")


def convert(tag: Tag) -> str | None:
    styles, text = _styles_and_text(tag.source)
    return _with_body(tag, styles, text) if tag.children is not None else _alone(tag, styles, text)


def _alone(tag: Tag, styles: set[str], text: str) -> str | None:
    match tag.name:
        case "span" | "p":  # whatever stands before the comma is a class
            text = tag.source.split(",", 1)[-1].strip()
            return Block(text) if tag.name == "p" else text
        case name if name in ELEMENTS:
            return f"<{ELEMENTS[name]}>{escape(_without_options(tag.source), quote=False)}</{ELEMENTS[name]}>"
        case "label":
            words = " ".join(tag.args[:-1] if shapes.LOOKS.issuperset(tag.args[-1:]) else tag.args)
            return f"<mark>{tag.source.partition('@')[2].strip() or words or tag.get(0)}</mark>"
        case "hideInline":  # the text, then its button's label and colours
            return tag.source.partition(",")[0]
        case "cb" | "checkbox" | "radio":  # Fluid's has its switches after the text
            switches = SWITCHES.search(text)
            checked = "checked" in styles or bool(switches and re.match(", *(?:true|checked)", switches[0]))
            return f"{'☑' if checked else '☐'} {_without_options(SWITCHES.sub('', text))}"
        case "note":
            if not styles and tag.get(0) in shapes.STYLES:
                styles, text = {tag.get(0)}, " ".join(tag.args[1:])
            return Block(markdown.callout(shapes.callout_kind(styles), "", text))
    return None


def _with_body(tag: Tag, styles: set[str], text: str) -> str | None:
    match tag.name:
        case "folding":
            is_open = "open" in styles or "open:true" in tag.args
            return Block(markdown.details(_without_options(text) or "…", tag.body, is_open))
        case "hideToggle" | "hideBlock":  # the title, then its colours
            return Block(markdown.details(tag.source.partition(",")[0].strip() or "…", tag.body))
        case "noteblock":
            styles, text = (set(tag.args), "") if STYLES.issuperset(tag.args) else (styles, text)
            return Block(markdown.callout(shapes.callout_kind(styles), text, tag.body))
        case "gi" | "grouppicture" | "gp" | "gallery":
            return Block(markdown.gallery(tag.body))
        case "tabs" | "subtabs" | "subsubtabs" if PART_MARK.search(tag.body):
            return Block(_tabs(tag))
        case "timeline":
            before, parts = _parts(tag.body)
            events = [before, *(shapes.titled(title, part) for title, part in parts)]
            return Block(shapes.titled(tag.source.partition(",")[0], "\n\n".join(filter(None, events))))
        case "linkgrid" | "lg":  # lines of "name | address | description | picture"; % starts a comment
            bar, comment = tag.get(1) or "|", tag.get(2) or "%"
            lines = (line for line in map(str.strip, tag.body.split("\n")) if not line.startswith(comment))
            cells = ([*map(str.strip, line.split(bar)), "", ""] for line in lines if line)
            return Block("\n".join(f"- {markdown.link(name, url)} {text}" for name, url, text, *_ in cells))
        case "flink":
            with suppress(BadInput):  # then its text is shown as it is
                friends = theme_settings.links(frontmatter.parse_any(tag.body, "yaml"))
                return Block(theme_settings.as_markdown(friends)) if friends else None
    return None


def _tabs(tag: Tag) -> str:
    """`{% tabs Name, 2 %}` shows the second at first. One with no title is called "Name 2"."""
    name, _, chosen = (part.strip() for part in tag.source.partition(","))
    before, parts = _parts(tag.body)
    folds = (
        markdown.details(title or f"{name} {number}".strip(), text, chosen == str(number))
        for number, (title, text) in enumerate(parts, 1)
    )
    return "\n\n".join(filter(None, (before, markdown.tabs("\n".join(folds)))))


def _parts(body: str) -> tuple[str, list[tuple[str, str]]]:
    """What stands before the first `<!-- tab Title -->`, then each title with its text."""
    before, *rest = (
        re.sub(r"\A\s*\n|\A ", "", piece).rstrip() for piece in PART_MARK.split(PART_END.sub("", body))
    )
    return before, list(zip(rest[::2], rest[1::2], strict=True))


def _styles_and_text(source: str) -> tuple[set[str], str]:
    """Volantis writes `blue open, The text`. A comma after any other words belongs to the text."""
    first, comma, rest = source.partition(",")
    return (
        (set(first.split()), rest.strip()) if comma and STYLES.issuperset(first.split()) else (set(), source)
    )


def _without_options(text: str) -> str:
    """The Stellar theme's, such as `color:red`."""
    return re.sub(r"(?<!\S)(?:color|open|child|checked|symbol):\S+", "", text).strip()
