"""Elasticsearch 8 and 9, and OpenSearch 2 and 3, through the REST calls that all four share."""

from functools import lru_cache

from inkseek.search.engines.elasticsearch.cluster import Cluster
from inkseek.search.engines.elasticsearch.index import GENERATION, ElasticsearchIndex
from inkseek.search.engines.elasticsearch.lease import lease
from inkseek.settings import Settings


class ElasticsearchEngine:
    def __init__(self, settings: Settings) -> None:
        self._cluster = Cluster(settings)
        self._settings = settings
        self._index = lru_cache(1024)(lambda uid: ElasticsearchIndex(self._cluster, settings, uid))

    def index(self, uid: str) -> ElasticsearchIndex:
        return self._index(uid)

    def uids(self) -> set[str]:
        names = self._cluster.read(f"/{self._settings.namespace}.*/_alias")
        return {ours["uid"] for name in names if (ours := GENERATION.fullmatch(name))}

    def lease(self, name: str, seconds: float) -> str:
        return lease(self._cluster, self._settings, name, seconds)

    def close(self) -> None:
        self._cluster.close()
