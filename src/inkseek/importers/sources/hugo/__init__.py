from inkseek.importers.sources.hugo.source import Hugo

__all__ = ["Hugo"]
