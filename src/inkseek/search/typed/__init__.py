"""Search for what a person typed: forgiving, ranked and highlighted."""

from inkseek.search.typed.searching import Typed, search_typed

__all__ = ["Typed", "search_typed"]
