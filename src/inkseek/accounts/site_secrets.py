"""Random values that are made on first use and shared by every node."""

import secrets

from sqlalchemy import select

from inkseek.store import Store
from inkseek.store.tables.accounts import site_secrets


def site_secret(store: Store, name: str) -> str:
    query = select(site_secrets.c.value).where(site_secrets.c.name == name)
    with store.read() as connection:
        value: str | None = connection.scalar(query)
    if value is None:
        with store.write() as tx:
            tx.upsert(site_secrets, [{"name": name, "value": secrets.token_urlsafe(24)}], keep=["value"])
            return str(tx.execute(query).scalar_one())
    return value
