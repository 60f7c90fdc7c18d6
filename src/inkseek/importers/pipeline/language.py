"""A post's language: as its source names it, or else by the script and commonest words of its text."""

import re
from collections import Counter
from functools import lru_cache

from babel import localedata

from inkseek.articles.validation import LANGUAGE
from inkseek.importers import markdown

SAMPLE_CHARS = 20_000
NOT_PROSE = re.compile(r"\]\([^)\s]*+|https?://\S++|<[^<>]*+>|\$[^$\n]*+\$")
SCRIPTS = {
    "zh": re.compile(r"[\u3400-\u9fff]"),
    "ja": re.compile(r"[\u3041-\u30fa]"),
    "ko": re.compile(r"[\uac00-\ud7af]"),
    "th": re.compile(r"[\u0e00-\u0e7f]{1,3}"),
    "ru": re.compile(r"[\u0400-\u04ff]+"),
    "el": re.compile(r"[\u0370-\u03ff]{2,}"),
    "ar": re.compile(r"[\u0600-\u06ff]+"),
    "he": re.compile(r"[\u0590-\u05ff]+"),
    "hi": re.compile(r"[\u0900-\u097f]+"),
}
LATIN_WORD = re.compile(r"[a-zà-ÿ]{2,}")
COMMON_WORDS = {
    "en": "the and of to is that with for this it",
    "de": "der die das und ist nicht mit ein ich auch",
    "fr": "le les des et est une pour dans pas nous",
    "es": "el los las del es por pero muy más con",
    "pt": "não uma com os são você muito mais em",
    "it": "il che di per non sono della gli anche",
    "nl": "het een van niet zijn voor ik ook maar",
}
TRADITIONAL = {"tw", "hk", "mo", "hant"}


@lru_cache(1000)
def short_code(tag: str) -> str:
    """zh-CN is zh and en_US is en, but traditional Chinese stays apart. What is no language code gives ""."""
    tag = tag.strip().lower().replace("_", "-")
    first, *rest = tag.split("-")
    first = {"cn": "zh", "jp": "ja"}.get(first, first)
    if not (LANGUAGE.fullmatch(tag) and localedata.exists(first)):  # `language: go` is about the code
        return ""
    return tag if first == "zh" and TRADITIONAL.intersection(rest) and "hans" not in rest else first


def codes_for(declared: list[str]) -> dict[str, str]:
    """Whole codes for the languages that a site keeps apart, like pt-BR and pt-PT."""
    shared = Counter(map(short_code, declared))
    return {
        tag: tag.lower().replace("_", "-")
        for tag in declared
        if short_code(tag) and shared[short_code(tag)] > 1
    }


def detect(title: str, body: str) -> str:
    """Empty if there is no prose to go by."""
    pieces = (piece for piece, code in markdown.split_code(body[:SAMPLE_CHARS]) if not code)
    text = NOT_PROSE.sub(" ", " ".join((title, *pieces))).lower()
    words = LATIN_WORD.findall(text)
    counts = {} if text.isascii() else {lang: len(script.findall(text)) for lang, script in SCRIPTS.items()}
    # Technical writing in any script is full of English terms, so that script needs no majority.
    if sum(counts.values()) > len(words) * 0.35:
        return "ja" if counts["ja"] * 5 > counts["zh"] + counts["ko"] else max(counts, key=counts.__getitem__)
    seen = Counter(words)
    scores = {lang: sum(seen[word] for word in common.split()) for lang, common in COMMON_WORDS.items()}
    best = max(scores, key=scores.__getitem__)
    return "" if not words else best if scores[best] >= max(3, len(words) / 15) else "en"
