"""The page cache: article pages joined from compressed parts, and other replies kept whole."""

from inkseek.web.page_cache.flask_views import article_response, cached

__all__ = ["article_response", "cached"]
