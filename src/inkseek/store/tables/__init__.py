"""The tables, a module for each domain, and the column types that they share."""

import pkgutil
from datetime import UTC, datetime, timedelta
from importlib import import_module

from sqlalchemy import BigInteger, Dialect, MetaData, Text, TypeDecorator

metadata = MetaData(naming_convention={"ix": "%(table_name)s_by_%(column_0_N_name)s"})

# Text that both databases compare and sort by its bytes.
Key = Text().with_variant(Text(collation="C"), "postgresql")

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MICROSECOND = timedelta(microseconds=1)


class Instant(TypeDecorator[datetime]):
    """Microseconds since 1970, so that no database's or machine's time zone has a say."""

    impl = BigInteger
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> int | None:
        return None if value is None else (value - EPOCH) // MICROSECOND

    def process_result_value(self, value: int | None, dialect: Dialect) -> datetime | None:
        return None if value is None else EPOCH + value * MICROSECOND


def all_tables() -> MetaData:
    """The metadata with every domain's tables in it, whether or not this process uses them."""
    for module in pkgutil.iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    return metadata
