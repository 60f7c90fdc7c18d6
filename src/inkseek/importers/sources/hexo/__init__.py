from inkseek.importers.sources.hexo.source import Hexo

__all__ = ["Hexo"]
