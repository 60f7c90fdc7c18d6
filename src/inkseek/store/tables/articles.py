from sqlalchemy import JSON, BigInteger, Boolean, Column, ForeignKey, Index, Integer, Table, Text, false

from inkseek.store.tables import Instant, Key, metadata


def article_reference(primary_key: bool = False) -> Column[str]:
    return Column("article_id", Key, ForeignKey("articles.id", ondelete="CASCADE"), primary_key=primary_key)


site_settings = Table(
    "site_settings", metadata, Column("name", Key, primary_key=True), Column("value", JSON, nullable=False)
)

# The long texts stand apart, so that lists and start-up read few pages.
articles = Table(
    "articles",
    metadata,
    Column("id", Key, primary_key=True),
    Column("version", BigInteger, nullable=False),
    Column("state", Key, nullable=False),
    Column("kind", Key, nullable=False),
    Column("lang", Key, nullable=False),
    Column("path", Text, nullable=False),
    Column("path_key", Key, unique=True),
    Column("family", Key, nullable=False, index=True),
    Column("publish_at", Instant),
    Column("updated_at", Instant, nullable=False),
    Column("views", BigInteger, nullable=False),
    Column("status", Key, nullable=False),
    Column("was_public", Boolean, nullable=False),
    Column("translation_of", Key),
    Column("title", Text, nullable=False),
    Column("subtitle", Text, nullable=False),
    Column("author", Text, nullable=False),
    Column("tags", JSON, nullable=False),
    Column("cover", Text, nullable=False),
    Column("picture", Text, nullable=False),
    Column("link", Text, nullable=False),
    Column("intro", Text, nullable=False),
    Column("categories", JSON, nullable=False, server_default="[]"),
    Column("series", JSON, nullable=False, server_default="[]"),
    Column("pinned", Boolean, nullable=False, server_default=false(), index=True),
    Column("revised_at", Instant),
    Column("canonical", Text, nullable=False, server_default=""),
    Column("noindex", Boolean, nullable=False, server_default=false()),
    Column("feed_id", Text, nullable=False, server_default=""),
    Column("markup_version", Integer, nullable=False, server_default="0", index=True),
    Index(None, "state", "kind", "lang", "publish_at", "id"),
    Index(None, "state", "kind", "publish_at", "id"),
    # These two hold every column that the admin's list filters by.
    Index(None, "updated_at", "id", "state", "kind", "lang"),
    Index(None, "state", "updated_at", "id", "kind", "lang"),
)

article_texts = Table(
    "article_texts",
    metadata,
    article_reference(primary_key=True),
    Column("minutes", Integer, nullable=False),
    Column("summary", Text, nullable=False),
    Column("toc", JSON, nullable=False),
    Column("text", Text, nullable=False),
    Column("html", Text, nullable=False),
    Column("body", Text, nullable=False),
)

# Listed posts only, so that no page or count of a tag, category or series can betray a draft.
article_terms = Table(
    "article_terms",
    metadata,
    article_reference(primary_key=True),
    Column("taxonomy", Key, primary_key=True),
    Column("key", Key, primary_key=True),
    Column("name", Key, nullable=False),
    Column("lang", Key, nullable=False),
    Column("publish_at", Instant, nullable=False),
    Index(None, "taxonomy", "key", "lang", "publish_at", "article_id"),
    Index(None, "taxonomy", "lang", "key", "name"),
)

# A row outlives its article, so that importing again does not bring a deleted one back.
origins = Table(
    "origins",
    metadata,
    Column("origin", Key, primary_key=True),
    Column("article_id", Key, nullable=False),
    Column("fingerprint", Text, nullable=False),
    Column("version", BigInteger, nullable=False),
)

# Each leads to an article, wherever that lives by now, or else to a fixed target.
redirects = Table(
    "redirects",
    metadata,
    Column("key", Key, primary_key=True),
    article_reference(),
    Column("target", Text),
    Index(None, "article_id"),
)
