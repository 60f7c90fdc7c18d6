"""Keep every save of the editor, beginning with the working drafts that there are."""

import json

import sqlalchemy as sa
import zstandard
from alembic import op

from inkseek.store.tables import Key

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    saves = op.create_table(
        "editor_saves",
        sa.Column("article_id", Key, nullable=False),
        sa.Column("version", sa.BigInteger(), nullable=False),
        sa.Column("saved_at", sa.BigInteger(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("minor", sa.Boolean(), nullable=False),
        sa.Column("article_version", sa.BigInteger(), nullable=False),
        sa.Column("stamp", sa.Text(), nullable=False),
        sa.Column("tab", sa.Text(), nullable=False),
        sa.Column("sequence", sa.BigInteger(), nullable=False),
        sa.Column("delta", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["article_id"], ["articles.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("article_id", "version"),
    )
    connection = op.get_bind()
    drafts = sa.text("SELECT article_id, base_version, stamp, saved_at, content FROM working_drafts")
    for draft in connection.execute(drafts.columns(content=sa.JSON)).all():
        connection.execute(
            saves.insert().values(
                article_id=draft.article_id,
                version=max(draft.saved_at, draft.base_version + 1),
                saved_at=draft.saved_at,
                status="unpublished",
                minor=False,
                article_version=draft.base_version,
                stamp=draft.stamp,
                tab="",
                sequence=0,
                delta=zstandard.compress(json.dumps(draft.content).encode()),
            )
        )
