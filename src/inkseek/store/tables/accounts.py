from sqlalchemy import BigInteger, Column, ForeignKey, Table, Text

from inkseek.store.tables import Instant, Key, metadata

users = Table(
    "users",
    metadata,
    Column("name", Key, primary_key=True),
    Column("password_hash", Text, nullable=False),
    Column("totp_secret", Text),
    Column("totp_step", BigInteger, nullable=False),  # of the last code used, which must not work twice
    Column("created_at", Instant, nullable=False),
    Column("role", Text, nullable=False, server_default="owner"),
    Column("public_name", Text, nullable=False, server_default=""),  # in bylines; it names their profile too
)

# A row comes just before its article, so it has no foreign key to it.
article_owners = Table(
    "article_owners",
    metadata,
    Column("article_id", Key, primary_key=True),
    Column("user_name", Key, ForeignKey("users.name", ondelete="CASCADE"), nullable=False, index=True),
)

# The same bytes are stored once, so a file may be the upload of several users.
uploads = Table(
    "uploads",
    metadata,
    Column("user_name", Key, ForeignKey("users.name", ondelete="CASCADE"), primary_key=True),
    Column("media_id", Key, ForeignKey("media.id", ondelete="CASCADE"), primary_key=True, index=True),
)

# The id is a hash of the cookie, so a copy of the database logs nobody in.
logins = Table(
    "logins",
    metadata,
    Column("id", Key, primary_key=True),
    Column("user_name", Key, ForeignKey("users.name", ondelete="CASCADE"), nullable=False, index=True),
    Column("browser", Text, nullable=False),
    Column("created_at", Instant, nullable=False),
    Column("seen_at", Instant, nullable=False),
)

site_secrets = Table(
    "site_secrets", metadata, Column("name", Key, primary_key=True), Column("value", Text, nullable=False)
)

# Digests of the admin's forms that were acted on.
submissions = Table(
    "submissions",
    metadata,
    Column("id", Key, primary_key=True),
    Column("sent_at", Instant, nullable=False, index=True),
)
