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
