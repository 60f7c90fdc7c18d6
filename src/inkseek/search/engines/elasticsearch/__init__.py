"""Elasticsearch 8 and 9, and OpenSearch 2 and 3, through the REST calls that all four share."""

from functools import lru_cache

from inkseek.search.engines.elasticsearch.cluster import Cluster
from inkseek.search.engines.elasticsearch.index import ElasticsearchIndex
from inkseek.settings import Settings


class ElasticsearchEngine:
    def __init__(self, settings: Settings) -> None:
        self.cluster = Cluster(settings)
        self._namespace = settings.namespace
        self._index = lru_cache(1024)(lambda uid: ElasticsearchIndex(self.cluster, settings, uid))

    def index(self, uid: str) -> ElasticsearchIndex:
        return self._index(uid)

    def uids(self) -> set[str]:
        names = self.cluster.read(f"/{self._namespace}.*/_alias")
        return {parts[1] for name in names if len(parts := name.split(".")) == 3}

    def close(self) -> None:
        self.cluster.close()
