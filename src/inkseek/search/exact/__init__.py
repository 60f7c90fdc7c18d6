"""The exact query language: a subset of Elasticsearch's. Whatever is outside it is refused by name."""

from inkseek.search.exact.body import source_patterns
from inkseek.search.exact.searching import is_costly, search_exact

__all__ = ["is_costly", "search_exact", "source_patterns"]
