"""All of a node's suggestion indexes, on Redis if it has one and in SQLite files otherwise."""

from inkseek.idle_cache import IdleCache
from inkseek.settings import Settings
from inkseek.suggest.index import Index
from inkseek.suggest.stores.base import SuggestStores
from inkseek.suggest.stores.redis import RedisStores
from inkseek.suggest.stores.sqlite import SqliteStores


class Engine:
    def __init__(self, stores: SuggestStores) -> None:
        self._stores = stores
        self._indexes = IdleCache(lambda uid: Index(stores.open(uid)))

    def index(self, uid: str) -> Index:
        return self._indexes.get(uid)

    def uids(self) -> set[str]:
        return self._stores.uids()

    def close(self) -> None:
        self._indexes.clear()
        self._stores.close()


def open_engine(settings: Settings) -> Engine:
    if settings.redis_url:
        return Engine(RedisStores(settings))
    return Engine(SqliteStores(settings.data / "indexes" / "suggest"))
