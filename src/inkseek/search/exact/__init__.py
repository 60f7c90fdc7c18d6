"""The exact query language: a subset of Elasticsearch's. Whatever is outside it is refused by name."""

from inkseek.search.exact.body import source_patterns
from inkseek.search.exact.searching import Exact

__all__ = ["Exact", "source_patterns"]
