"""What search engines and social networks are told about a page."""

from typing import Any

from inkseek.articles.model import Article
from inkseek.web.site.links import Links


def sharing_picture(links: Links, article: Article | None = None) -> str:
    """Social networks show no SVG."""
    own = (article.picture if article else "", links.site.sharing_picture, links.site.home_picture)
    usable = (url for url in own if url and not url.partition("?")[0].lower().endswith(".svg"))
    return links.absolute(next(usable, None) or links.assets.url("sharing.png"))


def structured_data(links: Links, article: Article) -> dict[str, Any]:
    """JSON-LD, in the terms of schema.org."""
    site, is_post = links.site, article.kind == "post"
    publisher = {
        "@type": "Organization",
        "name": site.title(article.lang),
        "url": links.absolute(links.start(article.lang)),
    }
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
        "author": {"@type": "Person", "name": article.author} if article.author else publisher,
        "publisher": publisher | ({"logo": links.absolute(site.logo)} if site.logo else {}),
        "articleSection": article.categories,
        "keywords": article.tags,
    }
    return {name: value for name, value in data.items() if value}
