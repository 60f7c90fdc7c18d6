"""A post's language: as its source names it, or else by its text."""

import re
from collections import Counter
from functools import cached_property, lru_cache
from typing import Any

from babel import localedata

from inkseek.articles.validation import LANGUAGE
from inkseek.importers import markdown

SAMPLE_CHARS = 20_000
NOT_PROSE = re.compile(r"\]\([^)\s]*+|https?://\S++|<[^<>]*+>|\$[^$\n]*+\$")
EAST_ASIAN = {
    "zh": re.compile(r"[\u3400-\u9fff]"),
    "ja": re.compile(r"[\u3041-\u30fa]"),
    "ko": re.compile(r"[\uac00-\ud7af]"),
}
LATIN_WORD = re.compile(r"[a-z\u00df-\u024f\u1e00-\u1eff]{2,}")
OTHER_WORD = re.compile(r"[\u0370-\u1dff]{1,8}")  # Greek to Khmer; Thai and the like have no spaces
# Technical writing in any script is full of English terms, so that script needs no majority.
SCRIPT_SHARE = 0.35
ENGLISH = {"the", "and", "that", "with", "this", "which", "from", "you", "have", "it"}
ENGLISH_SHARE = 0.05  # "the" alone is about that share of English prose
FEWEST_WORDS = 4  # the model is unsure of fewer
MODEL_CHARS = 1000
LEAST_CONFIDENCE = 0.5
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


class Detector:
    """The model takes 120 MB, so it is loaded only for a text that needs it, and goes with this object.

    Chinese, Japanese and Korean are told by their scripts, and most English by its commonest words.
    """

    def language_of(self, title: str, body: str) -> str:
        """Empty if there is no prose to go by."""
        pieces = (piece for piece, code in markdown.split_code(body[:SAMPLE_CHARS]) if not code)
        text = NOT_PROSE.sub(" ", " ".join((title, *pieces))).lower()
        words = LATIN_WORD.findall(text)
        if not text.isascii():
            counts = {lang: len(script.findall(text)) for lang, script in EAST_ASIAN.items()}
            if sum(counts.values()) > len(words) * SCRIPT_SHARE:
                has_kana = counts["ja"] * 5 > counts["zh"] + counts["ko"]
                return "ja" if has_kana else max(counts, key=counts.__getitem__)
            if len(OTHER_WORD.findall(text)) > len(words) * SCRIPT_SHARE:
                return self._likeliest(LATIN_WORD.sub("", text))[0]
        if len(words) < FEWEST_WORDS or sum(word in ENGLISH for word in words) > len(words) * ENGLISH_SHARE:
            return "en" if words else ""
        lang, confidence = self._likeliest(" ".join(words))
        return lang if confidence >= LEAST_CONFIDENCE else "en"

    def _likeliest(self, text: str) -> tuple[str, float]:
        # Longer codes are dialects, and Latin on a blog is placeholder text.
        ranked = self._model.rank(" ".join(text.split())[:MODEL_CHARS])
        return next((lang, share) for lang, share in ranked if len(lang) == 2 and lang != "la")

    @cached_property
    def _model(self) -> Any:
        from py3langid.langid import MODEL_FILE, LanguageIdentifier

        return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
