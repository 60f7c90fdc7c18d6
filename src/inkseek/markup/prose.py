"""Finishing for running text: line breaks in Chinese, bare addresses, callouts."""

import re
from collections.abc import Callable

IDEOGRAPHS = r"\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # kana too; Korean uses spaces
WIDE_MARKS = r"\u3000-\u303f\uff00-\uff65"
WIDE = IDEOGRAPHS + WIDE_MARKS + "“”‘’…—"

INLINE = "(?:a|b|i|em|strong|del|mark|code|span|sup)"
LINE_BREAK = re.compile(rf"\n(?=(?:<{INLINE}\b[^>]*>)*([^\s<>]))")
LAST_CHARACTER = re.compile(rf"([^\s<>])(?:</{INLINE}>)*\Z")
UNSPACED_PAIR = re.compile(rf"[{WIDE}][{IDEOGRAPHS}]|[{IDEOGRAPHS}][{WIDE}]|[{WIDE_MARKS}].|.[{WIDE_MARKS}]")

# Han characters belong to an address only where they start a path segment or a value: /wiki/中文
URL_CHARACTER = rf"""[^\s<>"`{WIDE}]"""
BARE_URL = re.compile(
    rf"(?:https?://|www\.)[a-zA-Z0-9](?:(?!&[lg]t;|&nbsp;){URL_CHARACTER}"
    rf"|(?<=[/=#_-])(?<!\.[a-z][a-z]/)(?<!\.[a-z][a-z][a-z]/)[{IDEOGRAPHS}]+)*+"
)
LINK_OR_CODE = re.compile(
    r"(<a\b.*?</a>|<code\b.*?</code>|<pre\b.*?</pre>|<math\b.*?</math>|<span data-math.*?</span>|<[^>]*>)",
    re.DOTALL,
)
PREFORMATTED = re.compile(r"(<pre\b.*?</pre>)", re.DOTALL)

CALLOUT = re.compile(
    r'<div class="markdown-alert markdown-alert-(\w+)">\s*<p class="markdown-alert-title">([^<]*)'
)
CHINESE_CALLOUTS = {"Note": "说明", "Tip": "提示", "Important": "重要", "Warning": "警告", "Caution": "注意"}


def polish(html: str, lang: str) -> str:
    if not html.isascii():
        html = _outside(PREFORMATTED, html, _join_lines)
    html = _outside(LINK_OR_CODE, html, _link_urls)
    titles = CHINESE_CALLOUTS if lang.startswith("zh") else {}
    return CALLOUT.sub(
        lambda m: f'<div class="callout callout-{m[1]}">\n<p class="callout-title">{titles.get(m[2], m[2])}',
        html,
    )


def _outside(skipped: re.Pattern[str], html: str, change: Callable[[str], str]) -> str:
    parts = skipped.split(html)
    parts[::2] = map(change, parts[::2])
    return "".join(parts)


def _join_lines(html: str) -> str:
    """A browser shows a line break in the source as a space, and Chinese has none between words."""

    def joined(line_break: re.Match[str]) -> str:
        last = LAST_CHARACTER.search(html, max(line_break.start() - 40, 0), line_break.start())
        return "" if last and UNSPACED_PAIR.match(last[1] + line_break[1]) else "\n"

    return LINE_BREAK.sub(joined, html)


def _link_urls(text: str) -> str:
    return BARE_URL.sub(_link, text) if "://" in text or "www." in text else text


def _link(found: re.Match[str]) -> str:
    before = found.string[found.start() - 1 : found.start()]
    if before.isascii() and (before.isalnum() or before in ("/", "@", ".")):
        return found[0]
    url = found[0]
    unmatched = {")": url.count(")") - url.count("("), "]": url.count("]") - url.count("[")}
    end = len(url)
    while (last := url[end - 1]) in ".,:;!?'*" or unmatched.get(last, 0) > 0:
        unmatched[last] = unmatched.get(last, 0) - 1
        end -= 1
    scheme = "https://" if url.startswith("www.") else ""
    return f'<a href="{scheme}{url[:end]}">{url[:end]}</a>{url[end:]}'
