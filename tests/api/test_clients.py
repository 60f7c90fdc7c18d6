"""Other people's programs, against a real server."""

import os
import subprocess
import sys

import pytest
from opensearchpy import NotFoundError, OpenSearch, helpers

pytestmark = pytest.mark.embedded


def test_the_opensearch_client(app, serve):
    client = OpenSearch(f"{serve().url}/api", headers={"Authorization": f"Bearer {app.keys.create('write')}"})
    assert not client.indices.exists(index="birds")
    client.indices.create(index="birds", body={"mappings": {"properties": {"kind": {"type": "keyword"}}}})
    assert client.indices.exists(index="birds")

    assert client.index(index="birds", id="a/1", body={"name": "Wren", "cm": 10})["result"] == "created"
    made_up = client.index(index="birds", body={"name": "Robin", "cm": 14})["_id"]
    gulls = (
        {"_index": "birds", "_id": n, "name": f"Gull {n}", "kind": "sea", "cm": 40 + n} for n in range(30)
    )
    assert helpers.bulk(client, gulls, chunk_size=20) == (30, [])
    client.update(index="birds", id="a/1", body={"doc": {"cm": 9}})
    assert client.get(index="birds", id="a/1")["_source"] == {"name": "Wren", "cm": 9}
    assert client.delete(index="birds", id=made_up, refresh=True)["result"] == "deleted"
    with pytest.raises(NotFoundError):
        client.get(index="birds", id=made_up)

    found = client.search(index="birds", body={"query": {"term": {"kind": "sea"}}}, size=2, sort="cm:desc")
    assert [hit["_id"] for hit in found["hits"]["hits"]] == ["29", "28"]
    assert client.count(index="birds")["count"] == 31
    client.indices.delete(index="birds")
    client.close()


def test_schemathesis_finds_the_api_true_to_its_description(app, films, serve, tmp_path):
    # The collection is mostly a real one, so that requests get past the 404.
    (tmp_path / "schemathesis.toml").write_text(
        '[[operations]]\nexclude-path = "/{collection}"\nparameters = { "path.collection" = "films" }\n'
    )
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    command = [
        *(sys.executable, "-m", "schemathesis.cli", "run", f"{serve().url}/api/openapi.json"),
        *("--header", f"Authorization: Bearer {app.keys.create('write')}", "--checks", checks),
        *("--phases", "fuzzing", "--seed", "1", "--max-examples", os.environ.get("TEST_EXAMPLES", "8")),
        *("--suppress-health-check", "all", "--generation-database", "none"),
    ]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
