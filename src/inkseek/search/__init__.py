"""Full-text search: one query tree, two ways to ask, and a small compiler for each engine."""

from inkseek.search.engine import Engine
from inkseek.settings import Settings

__all__ = ["Engine", "open_engine"]


def open_engine(settings: Settings) -> Engine:
    if settings.search_url:
        from inkseek.search.engines.elasticsearch import ElasticsearchEngine

        return ElasticsearchEngine(settings)
    from inkseek.search.engines.tantivy import TantivyEngine

    return TantivyEngine(settings.data / "indexes" / "search")
