"""General rules for custom tags, by what their names and arguments show them to be."""

import re
from functools import cache
from itertools import dropwhile

from inkseek.importers import markdown
from inkseek.importers.shortcodes.embeds import embed
from inkseek.importers.shortcodes.tags import Block, Tag

CODE = {"code", "codeblock", "highlight", "sourcecode", "prism", "terminal", "console", "shell", "pre"}
LANGUAGE_ONLY = {"text", "snippet", "source", "listing", "command", "output", "example"}
DRAWN_BY_SCRIPT = {"mermaid", "echarts", "chart", "plantuml", "graphviz", "goat", "flow", "markmap", "script"}
MATH = {"math", "katex", "latex", "mathjax", "tex"}
QUOTES = {"quote", "blockquote", "pullquote", "epigraph", "centerquote", "cq"}
FOLDS = {"details", "fold", "folding", "collapse", "expand", "spoiler", "accordion", "toggle"}
FOLDS |= {"hidetoggle", "hideblock"}
RAW_HTML = {"raw", "rawhtml", "html", "unsafe"}
WRAPPERS = RAW_HTML | {"center", "centered", "columns"}
TAB_GROUPS = {"tabs", "tabset", "tabpane", "tabgroup", "codetabs"}
GALLERIES = {"gallery", "carousel", "swiper"}
ENCRYPTED = {"encrypt", "encrypted", "encryptor", "protect", "protected", "private", "secret", "password"}
CALLOUTS = {
    "CAUTION": {"caution", "danger", "error", "failure", "bug"},
    "WARNING": {"warning", "warn", "attention"},
    "IMPORTANT": {"important"},
    "TIP": {"tip", "idea", "success"},
    "NOTE": {"note", "notice", "info", "admonition", "alert", "callout", "hint", "aside"},
}
OTHER_KINDS = {"abstract", "question", "example", "quote"}  # of callout, which become notes here
CONTAINERS = {"tab"}.union(TAB_GROUPS, QUOTES, FOLDS, *CALLOUTS.values())
LOOKS = {"default", "primary", "secondary", "light", "dark", "no-icon", "true", "false", "simple", "flat"}
COLOURS = {"red", "orange", "yellow", "green", "blue", "purple", "pink", "gray", "grey", "cyan"}
LOOKS |= {"modern", "disabled", *COLOURS}
STYLES = LOOKS.union(*CALLOUTS.values())
WORDING = ("title", "text", "label", "caption", "content", "summary", "header", "description", "name")
OPTION = re.compile(r"fa[a-z]? fa-.*|#[0-9a-fA-F]{3,8}|\d+(?:px|%|r?em)|.*\w: ?[\w#]+;.*|\W+")
ADDRESS = re.compile(r"(?:https?:)?//\S+|\.{0,2}/\S+")
ENDINGS = {
    "image": re.compile(r"\.(?:png|jpe?g|gif|svg|webp|avif|bmp)(?:$|[?#!])", re.I),
    "video": re.compile(r"\.(?:mp4|webm|mov|m4v|ogv)(?:$|[?#])", re.I),
    "audio": re.compile(r"\.(?:mp3|m4a|ogg|wav|flac)(?:$|[?#])", re.I),
}


def recognise(tag: Tag) -> str | None:
    if (result := embed(tag)) is not None:
        return result
    words = set(re.split(r"[-_/.]", tag.name.lower()))
    if tag.children is None:
        return "" if tag.name in ("toc", "more") else _file(tag, words) or _link(tag, words)
    if tag.name == "comment":
        return ""
    if words & ENCRYPTED or "password" in tag.named:
        tag.children, tag.args, tag.named = None, [], {}  # neither the body nor its password may show
        return None
    return _code(tag, words) or _container(tag, words) or _file(tag, words) or _link(tag, words)


def unknown(tag: Tag) -> str:
    """Keeps everything that a reader may have seen."""
    addresses = [markdown.link("", value) for value in _values(tag) if ADDRESS.fullmatch(value)]
    wording = [*_wording(tag, every_word=tag.children is None), *addresses]
    if tag.children is None:
        return " ".join([f"[{tag.name}]", *wording])
    if tag.multiline:
        return Block("\n\n".join([*wording, tag.body]))
    return tag.body + "".join(f" ({text})" for text in wording)


def left_out(tag: Tag, result: str) -> list[str]:
    """The tag's options and colours that its Markdown does not have, such as "figure class" or "note red"."""
    around_body = result.replace(tag.body, "", 1)
    colours = COLOURS.intersection(word.partition(",")[0] for word in tag.args)
    options = {name: value for name, value in tag.named.items() if name not in tag.used}
    options |= {colour: colour for colour in sorted(colours)}
    words = set(re.findall(r"\w+", around_body)) if options else set()
    return [
        f"{tag.name} {name}"
        for name, value in options.items()
        if not words.issuperset(re.findall(r"\w+", value))
    ]


def picture(tag: Tag, url: str, caption: str = "") -> str:
    caption = caption or " ".join(filter(None, (tag.get("title"), tag.get("caption"), tag.body)))
    shown = markdown.image(url, tag.get("alt") or caption, _size(tag))
    if (target := tag.get("link", "href")) and target != url:
        shown = markdown.link(shown, target)
    return Block(markdown.figure(shown, caption)) if caption else shown


def _size(tag: Tag) -> str:
    size = markdown.size(tag.named.get("width", ""), tag.named.get("height", ""))
    tag.used.update(re.findall("width|height", size))
    return size


def code(tag: Tag, language: str, title: str = "") -> str:
    """With line numbers and marked lines, as Hugo's and Jekyll's `highlight` ask for them."""
    if not tag.multiline and tag.get("inline") == "true":
        return f"`` {tag.body} ``"
    numbered = "linenos" in tag.args or tag.get("linenos", "linenumbers").lower() not in ("", "false")
    start = tag.get("linenostart", "start")
    first_line = (int(start[:9]) if start.isdecimal() else 1) if numbered else None
    marked = tag.get("hl_lines", "mark_lines")
    return Block(markdown.code_block(tag.body, language, title=title, first_line=first_line, marked=marked))


def _code(tag: Tag, words: set[str]) -> str | None:
    if words & MATH:
        formula = (
            tag.body if tag.body.startswith("$") else f"$${tag.body}$$" if tag.multiline else f"${tag.body}$"
        )
        return Block(formula) if tag.multiline else formula
    if drawn := words & DRAWN_BY_SCRIPT:
        return code(tag, min(drawn))
    language = tag.get("lang", "language", "syntax", "code", 0)
    wraps_code = tag.body.startswith(("```", "~~~"))
    if wraps_code and words & CODE:
        return Block(titled(tag.get("title", "file"), tag.body))
    named_for_code = words & CODE or (words & LANGUAGE_ONLY and tag.multiline and not language)
    if named_for_code or (not wraps_code and not words & CONTAINERS and language.lower() in languages()):
        return code(tag, language, tag.get("title", "caption", "file", "filename"))
    return None


def _container(tag: Tag, words: set[str]) -> str | None:
    title = tag.get(*WORDING) or _heading(tag)
    if words & FOLDS:
        return Block(markdown.details(title or "…", tag.body, tag.get("open") == "true"))
    if words & QUOTES:
        credit = ", ".join(
            filter(None, (title, tag.get("author", "by"), tag.get("source", "cite"), tag.get("link", "url")))
        )
        return Block(markdown.quotation(tag.body + (f"\n\n— {credit}" if credit else "")))
    if any(words & names for names in CALLOUTS.values()):
        kind = callout_kind(words | {value.lower() for value in _values(tag)})
        return Block(markdown.callout(kind, title, tag.body))
    if "tab" in words:
        return _tab(tag, title)
    if words & TAB_GROUPS:
        is_tabs = tag.body.startswith("<details") and tag.body.endswith("</details>")
        return Block(markdown.tabs(tag.body) if is_tabs else tag.body)
    if words & GALLERIES:
        return Block(titled(tag.get("title", "caption"), markdown.gallery(tag.body)))
    if words & RAW_HTML and tag.multiline and tag.body.startswith("<") and tag.body.endswith(">"):
        return Block(markdown.html_block(tag.body))
    if words & WRAPPERS:
        return Block(titled(tag.get("title", "caption"), tag.body)) if tag.multiline else tag.body
    return None


def _tab(tag: Tag, title: str) -> str:
    """Some themes' tabs hold bare code, and name its language."""
    language = tag.get("codelang", "lang")
    is_code = language.lower() in languages() and "```" not in tag.body
    text = markdown.code_block(tag.body, language) if is_code else tag.body
    chosen = tag.get("selected", "active", "default") == "true"
    return Block(markdown.details(title or tag.get("tabname") or language or "…", text, chosen))


def _file(tag: Tag, words: set[str]) -> str | None:
    values = [re.sub(r"^(?:url|src|pic)=", "", value) for value in (tag.get("src"), *_values(tag))]
    found = {kind: [value for value in values if ending.search(value)] for kind, ending in ENDINGS.items()}
    wording = " ".join(_wording(tag))
    for kind in ("video", "audio"):
        if found[kind]:
            shown = markdown.player(kind, found[kind][0], "".join(found["image"][: kind == "video"]))
            return Block("\n\n".join(filter(None, (shown, wording, tag.body))))
    named_for_pictures = words & {"image", "img", "figure", "fig", "picture", "photo"}
    urls = list(dict.fromkeys(found["image"]))
    if named_for_pictures and (
        url := tag.get("src") or "".join(urls[:1]) or tag.get("link", "url", "path", 0)
    ):
        described = " ".join(value for value in tag.args if value != url and _is_prose(value))
        return picture(tag, url, described)
    if urls:
        shown = " ".join(markdown.image(url, tag.get("alt")) for url in urls)
        pages = (value for value in tag.args if ADDRESS.fullmatch(value) and value not in urls)
        target = tag.get("href", "url", "link") or next(pages, "")
        parts = (
            shown,
            markdown.link(wording, target) if target and target not in urls else wording,
            tag.body,
        )
        return Block("\n\n".join(filter(None, parts)))
    if "iframe" in words and (url := tag.get("src", "url", 0)):
        return Block(markdown.frame(url, tag.get("title")))
    return None


def _link(tag: Tag, words: set[str]) -> str | None:
    url = tag.get("href", "url", "link") or next(filter(ADDRESS.fullmatch, tag.args), "")
    if not url or "\n" in tag.body or not words & {"link", "button", "btn", "a"}:
        return None
    label = tag.body or tag.get(*WORDING) or " ".join(value for value in tag.args if value != url)
    return markdown.link(label, url)


def callout_kind(words: set[str]) -> str:
    return next((kind for kind, names in CALLOUTS.items() if words & names), "NOTE")


def titled(title: str, text: str) -> str:
    return f"**{title.strip()}**\n\n{text}" if title.strip() else text


def _heading(tag: Tag) -> str:
    """A title among arguments that have no names, as in `note warning Take care`."""
    words = _words(tag)
    if words and (words[0] in OTHER_KINDS or words[0].lower() in STYLES):
        words = _trimmed(words[1:])
    if len(words) < 3 or _has_quotes(words):
        words = [word for word in words if word not in STYLES]
    return " ".join(words).removeprefix("@")


def _values(tag: Tag) -> list[str]:
    return [*tag.args, *tag.named.values()]


def _words(tag: Tag) -> list[str]:
    """The arguments with no names, less those that only say how the result should look."""
    return _trimmed(tag.args)


def _trimmed(values: list[str]) -> list[str]:
    """Options stand around a sentence. Within one, "red" or "50%" is a word like any other."""

    def is_option(value: str) -> bool:
        return (
            not value or value in LOOKS or value in ("True", "False") or bool(OPTION.fullmatch(value[:200]))
        )

    if _has_quotes(values):
        return [value for value in values if not is_option(value)]
    rest = list(dropwhile(is_option, values))
    words = list(dropwhile(is_option, rest[::-1]))[::-1]
    is_unquoted_sentence = len(words) > 2 and not any(map(_is_file, words))
    return rest if is_unquoted_sentence and rest[-1] not in ("true", "false") else words


def _has_quotes(values: list[str]) -> bool:
    return any(" " in value for value in values)


def _wording(tag: Tag, every_word: bool = False) -> list[str]:
    """The arguments that are words for the reader. Several with no names are a sentence with no quotes."""
    words = [value for value in _words(tag) if not _is_file(value)]
    meant = every_word or sum(map(str.isalpha, words)) > 1 or any(map(_is_prose, words))
    named = [
        value
        for key, value in tag.named.items()
        if key in WORDING or (key not in ("alt", "class") and _is_prose(value))
    ]
    return [value for value in (" ".join(words) * meant, *named) if value and not _is_file(value)]


def _is_prose(value: str) -> bool:
    return (" " in value or not value.isascii() or value.istitle()) and not OPTION.fullmatch(value[:200])


def _is_file(value: str) -> bool:
    return bool(ADDRESS.fullmatch(value)) or any(ending.search(value) for ending in ENDINGS.values())


@cache
def languages() -> frozenset[str]:
    from pygments.lexers import get_all_lexers

    names = {name for _, aliases, _, _ in get_all_lexers(plugins=False) for name in aliases}
    # Some languages are named by words that other tags take as options.
    return frozenset(
        (names | {"plain", "plaintext", "txt", "yml"}) - {"red", "text", "output", "smart", "icon"}
    )
