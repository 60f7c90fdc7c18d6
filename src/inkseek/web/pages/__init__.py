"""Ready bytes: article pages joined from compressed parts, and other replies kept whole."""

from inkseek.web.pages.flask_side import article_response, cached

__all__ = ["article_response", "cached"]
