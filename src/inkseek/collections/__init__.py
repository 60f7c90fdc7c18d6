"""Collections of JSON documents: their definitions, their documents, and loading them from files."""

from inkseek.collections.registry import Collections

__all__ = ["Collections"]
