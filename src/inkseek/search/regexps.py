"""Tests a text against a pattern of the query tree, outside any index."""

from collections.abc import Callable

from tantivy import TextAnalyzerBuilder, Tokenizer


def matcher(pattern: str) -> Callable[[str], bool]:
    """Python's own regular expressions backtrack, so a user's could run for years. Rust's cannot."""
    analyse = TextAnalyzerBuilder(Tokenizer.regex(f"(?s)^(?:{pattern})$")).build().analyze
    return lambda text: analyse(text) == [text]
