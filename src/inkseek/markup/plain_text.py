"""Plain text from sanitised HTML: for search, introductions and reading time."""

import re
from html import unescape

from inkseek.markup.prose import IDEOGRAPHS, WIDE

INTRO_WIDTH = 220  # in Latin letters; a Chinese character counts as two
WORDS_PER_MINUTE = 220
IDEOGRAPHS_PER_MINUTE = 350

UNREAD = re.compile(
    r'<sup class="footnote-ref">.*?</sup>|<a [^>]*class="footnote-backref".*?</a>|<rp>.*?</rp>'
)
BREAK = re.compile(r"<(?:br|/(?:p|div|li|d[dt]|t[dh]|h\d|pre|summary|figcaption|caption))\b[^>]*>")
TAG = re.compile(r"<[^>]*>")
PARAGRAPH = re.compile(r"<p(?![^>]*callout-title)(?: [^>]*)?>(.*?)</p>", re.DOTALL)
IDEOGRAPH_RUN = re.compile(f"[{IDEOGRAPHS}]+")
WIDE_CHARACTER = re.compile(f"[{WIDE}]")


def text_of(html: str) -> str:
    text = unescape(TAG.sub("", BREAK.sub("\n", UNREAD.sub("", html))))
    return "\n".join(filter(None, map(str.strip, text.split("\n"))))


def line_of(html: str) -> str:
    return " ".join(text_of(html).split())


def introduction(html: str) -> str:
    """The first paragraphs, which leaves out headings, code and tables."""
    text = ""
    for paragraph in PARAGRAPH.finditer(html):
        gap = "" if WIDE_CHARACTER.match(text[-1:]) else " "
        text = f"{text}{gap}{line_of(paragraph[1])}".strip()
        if _width(text) > INTRO_WIDTH // 2:
            break
    return shorten(text)


def shorten(text: str) -> str:
    text = " ".join(text[: INTRO_WIDTH * 4].split())
    if _width(text) <= INTRO_WIDTH:
        return text
    end = INTRO_WIDTH
    while (excess := _width(text[:end]) - INTRO_WIDTH) > 0:
        end -= (excess + 1) // 2
    if text[end - 1 : end + 1].isascii() and (space := text.rfind(" ", end - 20, end + 1)) > 0:
        end = space
    return text[:end].rstrip(" ,.;:，。；：、") + "…"


def reading_minutes(text: str) -> int:
    rest, runs = (text, 0) if text.isascii() else IDEOGRAPH_RUN.subn(" ", text)
    ideographs = len(text) - len(rest) + runs
    # The punctuation between two runs of ideographs is no word.
    words = max(len(rest.split()) - runs // 2, 0)
    return max(1, round(ideographs / IDEOGRAPHS_PER_MINUTE + words / WORDS_PER_MINUTE))


def _width(text: str) -> int:
    return len(text) + len(WIDE_CHARACTER.findall(text))
