from inkseek.importers.sources.jekyll.source import Jekyll

__all__ = ["Jekyll"]
