from inkseek.importers.sources.wordpress.source import WordPress

__all__ = ["WordPress"]
