"""Which site uses a namespace: one document, changed only by whoever read its latest version."""

import time
from contextlib import suppress

from inkseek.errors import BadInput, Conflict, IndexNotReady
from inkseek.search.engines.elasticsearch.cluster import Cluster
from inkseek.search.engines.elasticsearch.mapping import replicas
from inkseek.settings import Settings


def lease(cluster: Cluster, settings: Settings, name: str, seconds: float) -> str:
    index = f"/{settings.namespace}.claim"
    while True:
        try:
            found = cluster.read(f"{index}/_doc/claim")
        except IndexNotReady:
            copies = {"number_of_shards": 1, **replicas(settings)}
            with suppress(BadInput):  # it exists
                cluster.write("PUT", index, {"settings": copies, "mappings": {"dynamic": False}})
            condition = "op_type=create"
        else:
            if found["_source"]["until"] > time.time() and found["_source"]["name"] != name:
                return str(found["_source"]["name"])
            condition = f"if_seq_no={found['_seq_no']}&if_primary_term={found['_primary_term']}"
        with suppress(Conflict):  # another process wrote first, so look again
            cluster.write(
                "PUT", f"{index}/_doc/claim?{condition}", {"name": name, "until": time.time() + seconds}
            )
            return name
