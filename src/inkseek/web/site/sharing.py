"""What search engines and social networks are told about a page."""

import re
from typing import Any

from inkseek.articles.bylines import names_in
from inkseek.articles.model import Article
from inkseek.web.site.links import Links

# Social networks fetch the picture themselves, and show no SVG.
UNSHAREABLE = re.compile(r"data:|[^?#]*\.svg(?:[?#]|$)", re.IGNORECASE)


def sharing_picture(links: Links, article: Article | None = None) -> str:
    own = (article.picture if article else "", links.site.sharing_picture, links.site.home_picture)
    usable = (url for url in own if url and not UNSHAREABLE.match(url))
    return links.portable(
        next(usable, None) or links.assets.url("sharing.png"), article.url if article else "/"
    )


def structured_data(links: Links, article: Article) -> dict[str, Any]:
    """JSON-LD, in the terms of schema.org."""
    site, is_post = links.site, article.kind == "post"
    publisher = {
        "@type": "Organization",
        "name": site.title(article.lang),
        "url": links.absolute(links.start(article.lang)),
    }
    authors = [{"@type": "Person", "name": name} for name in names_in(article.author)] or [publisher]
    published = article.publish_at or article.updated_at
    data = {
        "@context": "https://schema.org",
        "@type": "BlogPosting" if is_post else "WebPage",
        "headline": article.title,
        "description": article.intro,
        "image": sharing_picture(links, article),
        "inLanguage": article.lang,
        "mainEntityOfPage": links.absolute(article.canonical or article.url),
        "datePublished": published.isoformat(timespec="seconds"),
        "dateModified": max(published, article.revised_at or published).isoformat(timespec="seconds"),
        "author": authors if len(authors) > 1 else authors[0],
        "publisher": publisher | ({"logo": links.absolute(site.logo)} if site.logo else {}),
        "articleSection": article.categories,
        "keywords": article.tags,
    }
    return {name: value for name, value in data.items() if value}
