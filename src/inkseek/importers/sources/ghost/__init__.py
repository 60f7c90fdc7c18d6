from inkseek.importers.sources.ghost.source import Ghost

__all__ = ["Ghost"]
