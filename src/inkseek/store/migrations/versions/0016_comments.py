"""Let readers comment. The comments that are there came from imports, and stay as approved ones."""

from collections import Counter
from hashlib import sha256

import sqlalchemy as sa
from alembic import op

from inkseek.store.tables import Key

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    for column in (
        sa.Column("body", sa.Text(), nullable=False, server_default=""),
        sa.Column("state", Key, nullable=False, server_default="approved"),
        sa.Column("by_author", sa.Boolean(), nullable=False, server_default=sa.false()),
        sa.Column("was_shown", sa.Boolean(), nullable=False, server_default=sa.true()),
        sa.Column("import_key", sa.Text()),
        sa.Column("email", Key),
        sa.Column("mail_token", Key),
        sa.Column("is_confirmed", sa.Boolean(), nullable=False, server_default=sa.false()),
    ):
        op.add_column("comments", column)
    op.create_index("comments_by_email", "comments", ["email"])
    op.create_index("comments_by_mail_token", "comments", ["mail_token"])
    op.create_index("comments_by_state_written_at", "comments", ["state", "written_at"])
    op.create_table(
        "discussions",
        sa.Column("article_id", Key, sa.ForeignKey("articles.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("version", sa.BigInteger(), nullable=False, server_default="0"),
        sa.Column("last_number", sa.Integer(), nullable=False, server_default="0"),
        sa.Column("is_open", sa.Boolean()),
    )
    op.create_table(
        "outbox",
        sa.Column("id", Key, primary_key=True),
        sa.Column("article_id", Key, sa.ForeignKey("articles.id", ondelete="CASCADE")),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("recipient", Key, nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("stop_url", sa.Text(), nullable=False),
        sa.Column("queued_at", sa.BigInteger(), nullable=False),
        sa.Column("due_at", sa.BigInteger(), nullable=False),
        sa.Column("failure", sa.Text(), nullable=False),
    )
    op.create_index("outbox_by_due_at", "outbox", ["due_at"])
    op.create_table(
        "mail_settings",
        sa.Column("name", Key, primary_key=True),
        sa.Column("value", sa.JSON(), nullable=False),
    )
    _give_import_keys()


def _give_import_keys() -> None:
    """The rule for keys is spelt out, since a migration must not change when the code does."""
    connection = op.get_bind()
    stored = "SELECT article_id, number, author, written_at FROM comments ORDER BY article_id, number"
    seen: Counter[tuple[str, str]] = Counter()
    rows = []
    for id, number, author, microseconds in connection.execute(sa.text(stored)).all():
        digest = sha256(f"{microseconds} {author}".encode()).hexdigest()[:20]
        seen[id, digest] += 1
        rows.append({"id": id, "number": number, "key": f"{digest} {seen[id, digest]}"})
    if rows:
        update = "UPDATE comments SET import_key = :key WHERE article_id = :id AND number = :number"
        connection.execute(sa.text(update), rows)
