from sqlalchemy import JSON, BigInteger, Boolean, Column, Index, Integer, Table, Text, false, true

from inkseek.store.tables import Instant, Key, metadata
from inkseek.store.tables.articles import article_reference

comments = Table(
    "comments",
    metadata,
    article_reference(primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("reply_to", Integer),
    Column("author", Text, nullable=False),
    Column("written_at", Instant),
    Column("html", Text, nullable=False),
    Column("body", Text, nullable=False, server_default=""),
    Column("state", Key, nullable=False, server_default="approved"),
    Column("by_author", Boolean, nullable=False, server_default=false()),
    Column("was_shown", Boolean, nullable=False, server_default=true()),  # so that it is announced once
    Column("import_key", Text),  # names an imported one in its source, even after it was deleted here
    # These three are set only while its writer wants to hear of replies.
    Column("email", Key, index=True),
    Column("mail_token", Key, index=True),
    Column("is_confirmed", Boolean, nullable=False, server_default=false()),
    Index(None, "state", "written_at"),
)

# An article has a row once anything about its comments has changed.
discussions = Table(
    "discussions",
    metadata,
    article_reference(primary_key=True),
    Column("version", BigInteger, nullable=False, server_default="0"),  # of what readers see
    Column("last_number", Integer, nullable=False, server_default="0"),  # no number is given twice
    Column("is_open", Boolean),  # when nobody has chosen, a post is open and a standalone page is closed
)

outbox = Table(
    "outbox",
    metadata,
    Column("id", Key, primary_key=True),
    article_reference(),
    Column("number", Integer, nullable=False),  # of the comment that the mail is about
    Column("recipient", Key, nullable=False),
    Column("subject", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("stop_url", Text, nullable=False),
    Column("queued_at", Instant, nullable=False),
    Column("due_at", Instant, nullable=False, index=True),
    Column("failure", Text, nullable=False),
)

# Apart from the site's settings, which templates and exports get, because it holds a password.
mail_settings = Table(
    "mail_settings", metadata, Column("name", Key, primary_key=True), Column("value", JSON, nullable=False)
)
