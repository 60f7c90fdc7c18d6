"""Makes any HTML safe to serve, and lists what it removed."""

import re
from html import escape, unescape

import nh3

from inkseek import limits
from inkseek.errors import TooLarge
from inkseek.markup import allowed
from inkseek.markup.hidden import is_hidden, without_hidden
from inkseek.messages import Message

TAG_NAME = re.compile(r"<(/?[a-zA-Z][^\s/<>]*)")
TAG = re.compile(r"""<(/?[a-zA-Z][^\s/<>]*+)((?:[^<>"]++|"[^"]*+")*+)>""")
ATTRIBUTE = re.compile(r"""([^\s"'=/]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S*)))?""")
SCHEME = re.compile(r"([a-z][a-z0-9+.-]*):", re.IGNORECASE)
CONTROLS = re.compile(r"[\x00-\x20]")
COSMETIC = re.compile(r"(?:data|aria)-.*|rel|role|loading|decoding|border|frameborder|disabled|xmlns")
IFRAME = re.compile(r"<iframe([^>]*)>.*?</iframe>", re.DOTALL)
INPUT = re.compile(r"<input([^>]*)>")
SELF_CLOSED = re.compile(r"<(iframe|video|audio|script|a|div|span)(\s[^<>]*)/>", re.IGNORECASE)
SELF_ENDING = allowed.VOID_TAGS | {"p", "li", "dt", "dd", "tr", "td", "th", "option"}
IFRAME_RULES = (
    ' sandbox="allow-scripts allow-same-origin allow-popups allow-presentation" loading="lazy"'
    ' allow="fullscreen; picture-in-picture; encrypted-media"'
)


def sanitise(html: str) -> tuple[str, list[str]]:
    if html.count("<") > limits.HTML_DEPTH:
        _check_depth(TAG_NAME.findall(html))
    tags = dict.fromkeys(TAG.findall(html))
    used = {name.lower() for name, _ in tags}
    opened = {name for name in used if name[0] != "/"}
    foreign = opened - allowed.TAGS - allowed.WRAPPERS
    html = SELF_CLOSED.sub(r"<\1\2></\1>", html)
    if "iframe" in used and "/iframe" not in used:
        html = TAG.sub(lambda tag: f"{tag[0]}</iframe>" if tag[1].lower() == "iframe" else tag[0], html)
    # `List<String>` or "the <title> tag" is prose. As HTML it would vanish, or swallow all that follows.
    if unclosed := {name for name in foreign - allowed.VOID_TAGS if f"/{name}" not in used}:
        html = TAG.sub(lambda tag: _as_text(tag) if tag[1].lower() in unclosed else tag[0], html)
    elements = opened - unclosed - allowed.DROPPED_WITH_CONTENT - {"html", "body"}
    attributes = {tag: attributes_of(tag[1]) for tag in tags if tag[1] and tag[0].lower() in elements}
    removed = [f"<{name}>" for name in sorted(foreign - unclosed)] + _refused_attributes(attributes)
    if hidden := {tag for tag, given in attributes.items() if is_hidden(given)}:
        removed.append(Message("hidden elements"))
        html = TAG.sub(lambda tag: f"<{tag[1]} hidden>" if tag.groups() in hidden else tag[0], html)
        # A first pass keeps even a refused tag, such as <footer>, to learn where its hidden text ends.
        html = _cleaner(allowed.TAGS | {name.lower() for name, _ in hidden}).clean(html)
        html = without_hidden(IFRAME.sub(r"<iframe\1></iframe>", html))  # a frame's text may look like tags
    html = CLEANER.clean(html)
    html = IFRAME.sub(lambda frame: _sandbox(frame[1], removed), html)
    html = INPUT.sub(lambda field: _checkbox(field[1], removed), html)
    return html, list(dict.fromkeys(removed))


def attributes_of(tag: str) -> dict[str, str]:
    """The attributes in the inside of a tag, after its name."""
    return {name.lower(): unescape("".join(value)) for name, *value in ATTRIBUTE.findall(tag)}


def attributes_html(attributes: dict[str, str]) -> str:
    """The reverse of `attributes_of`. Each attribute has a space before it."""
    return "".join(f' {name}="{escape(value)}"' for name, value in attributes.items())


def _as_text(tag: re.Match[str]) -> str:
    return f"&lt;{tag[0][1:-1]}&gt;"


def _check_depth(names: list[str]) -> None:
    """HTML parsers take time that grows with the square of the depth."""
    open_tags: dict[str, int] = {}
    depth = 0
    for name in map(str.lower, names):
        if name[0] == "/":
            if open_tags.get(name[1:]):
                open_tags[name[1:]] -= 1
                depth -= 1
        elif name in allowed.TAGS and name not in SELF_ENDING:
            open_tags[name] = open_tags.get(name, 0) + 1
            depth += 1
            if depth > limits.HTML_DEPTH:
                raise TooLarge(
                    Message(
                        "The text nests more than {most} elements, such as <{name}>.",
                        most=limits.HTML_DEPTH,
                        name=name,
                    )
                )


def _refused_attributes(attributes: dict[tuple[str, str], dict[str, str]]) -> list[str]:
    refused = []
    for (tag, _), given in attributes.items():
        tag = tag.lower()
        if tag not in allowed.TAGS:
            continue
        for name, value in given.items():
            if name in ("href", "src"):
                scheme = _scheme(value)
                if scheme and (scheme not in allowed.URL_SCHEMES or _filter(tag, name, value) is None):
                    refused.append(f"{scheme}: address")
            elif name in allowed.ATTRIBUTES["*"] or name in allowed.ATTRIBUTES.get(tag, ()):
                continue
            elif name.startswith("on") or not (tag == "iframe" or COSMETIC.fullmatch(name)):
                refused.append(Message("{name} attribute", name=name))
    return refused


def _scheme(url: str) -> str:
    if url.startswith("https:"):
        return "https"
    found = SCHEME.match(CONTROLS.sub("", url[:200]))
    return found[1].lower() if found else ""


def _filter(tag: str, name: str, value: str) -> str | None:
    if name == "class":
        return " ".join(
            word
            if allowed.STYLED_CLASSES.fullmatch(word) or (tag == "img" and word in allowed.PICTURE_CLASSES)
            else allowed.AUTHOR_PREFIX + word.removeprefix(allowed.AUTHOR_PREFIX)
            for word in value.split()
        )
    if name == "hidden":
        return None if value else value
    if name in ("id", "name"):
        return safe_id(value)
    if name in ("href", "src", "poster", "cite"):
        if value.startswith("#"):
            return "#" + safe_id(value[1:])
        if CONTROLS.sub("", value)[:5].lower() == "data:":
            return value if tag == "img" and allowed.INLINE_IMAGE.match(value) else None
    return value


def safe_id(name: str) -> str:
    """Authors' ids stay as they are, so that old links to them work, unless the theme has that id."""
    return allowed.AUTHOR_PREFIX + name if allowed.THEME_IDS.fullmatch(name) else name


def _sandbox(inside: str, removed: list[str]) -> str:
    """Also drops the frame's content, the one place where the sanitiser leaves text unescaped."""
    attributes = attributes_of(inside)
    source = attributes.get("src", "").strip()
    if source.startswith("//"):
        source = attributes["src"] = f"https:{source}"
    if not source.lower().startswith("https://"):
        removed.append(Message("<iframe> without https"))
        return f'<a href="{escape(source)}">{escape(source)}</a>' if source else ""
    attributes.setdefault("title", source.split("/")[2])
    return f"<iframe{attributes_html(attributes)}{IFRAME_RULES}></iframe>"


def _checkbox(inside: str, removed: list[str]) -> str:
    """A task list's box is the only form field that an article can hold."""
    attributes = attributes_of(inside)
    if attributes.get("type") != "checkbox":
        removed.append("<input>")
        return ""
    return f'<input type="checkbox" disabled{" checked" if "checked" in attributes else ""}>'


def _cleaner(tags: frozenset[str]) -> nh3.Cleaner:
    return nh3.Cleaner(
        tags=tags,
        clean_content_tags=allowed.DROPPED_WITH_CONTENT,
        attributes=allowed.ATTRIBUTES,
        attribute_filter=_filter,
        link_rel=None,
        set_tag_attribute_values={"video": {"controls": ""}, "audio": {"controls": ""}},
        url_schemes=allowed.URL_SCHEMES,
        filter_style_properties=allowed.STYLES,
    )


CLEANER = _cleaner(allowed.TAGS)
