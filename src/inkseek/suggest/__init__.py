"""Autocomplete. docs/suggestions.md describes its behaviour, and docs/architecture.md its index."""

from inkseek.suggest.engine import Engine, open_engine
from inkseek.suggest.entries import Suggestion
from inkseek.suggest.index import Index

__all__ = ["Engine", "Index", "Suggestion", "open_engine"]
