from sqlalchemy import JSON, BigInteger, Boolean, Column, Integer, LargeBinary, Table, Text

from inkseek.store.tables import Instant, Key, metadata
from inkseek.store.tables.articles import article_reference

# Edits that readers do not see yet, made on top of one version of the article.
working_drafts = Table(
    "working_drafts",
    metadata,
    article_reference(primary_key=True),
    Column("base_version", BigInteger, nullable=False),
    Column("stamp", Text, nullable=False),
    Column("saved_at", Instant, nullable=False),
    Column("content", JSON, nullable=False),
)

# The history of what the editor saved. articles/revisions.py has the rule that it keeps.
editor_saves = Table(
    "editor_saves",
    metadata,
    article_reference(primary_key=True),
    Column("version", BigInteger, primary_key=True),
    Column("saved_at", Instant, nullable=False),
    Column("status", Text, nullable=False),
    Column("minor", Boolean, nullable=False),
    # The basis that the editor's tab was given in reply
    Column("article_version", BigInteger, nullable=False),
    Column("stamp", Text, nullable=False),
    Column("tab", Text, nullable=False),
    Column("sequence", BigInteger, nullable=False),
    Column("delta", LargeBinary, nullable=False),  # from the next save; the newest is whole
)

# The history of what came from the API or an import.
revisions = Table(
    "revisions",
    metadata,
    article_reference(primary_key=True),
    Column("version", BigInteger, primary_key=True),
    Column("saved_at", Instant, nullable=False),
    Column("status", Text, nullable=False),
    Column("content", JSON, nullable=False),
)

preview_links = Table(
    "preview_links",
    metadata,
    article_reference(primary_key=True),
    Column("token", Key, nullable=False, unique=True),
)

# The original as its translator last saw it.
translated_texts = Table(
    "translated_texts",
    metadata,
    article_reference(primary_key=True),
    Column("original", Text, nullable=False),
)

# An import started in the admin. Any worker on any node can show how it is going.
import_jobs = Table(
    "import_jobs",
    metadata,
    Column("id", Key, primary_key=True),
    Column("name", Text, nullable=False),
    Column("lang", Text, nullable=False),
    Column("dry_run", Boolean, nullable=False),
    Column("state", Text, nullable=False),
    Column("done", Integer, nullable=False),
    Column("total", Integer, nullable=False),
    Column("report", Text, nullable=False),
    Column("started_at", Instant, nullable=False),
    Column("alive_at", Instant, nullable=False),
)
