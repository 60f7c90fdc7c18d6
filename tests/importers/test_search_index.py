import json
import os
import shlex
import uuid
from datetime import UTC, datetime

import pytest
import requests
from msgspec.structs import replace

from inkseek.collections.remote import RemoteIndex
from inkseek.errors import BadInput
from tests.operations.gateway import gateway, private_authority
from tests.support import missing

pytestmark = pytest.mark.embedded

KEPT_ID = "AWx3_kQ9zT1bcd-Ef0gH"
POSTS = {
    KEPT_ID: {
        "title": "风筝",
        "content": "<p>起风了。</p><p>放 <b>风筝</b>。</p>",
        "introduction": "春天",
        "pic": "https://x.example/kite.png",
        "read_count": 321,
        "create_time": 1_600_000_000_000,
        "edit": "已发布",
    },
    "7": {"title": "Bread", "content": "# Flour\n\nUse a `<div>`.", "edit": "已发布"},
    "8": {"title": "未完", "content": "草", "edit": "编辑中"},
}


@pytest.fixture
def make_index():
    server = os.environ.get("TEST_SEARCH_URL") or missing("needs OpenSearch (set TEST_SEARCH_URL)")
    url = f"{server}/old{uuid.uuid4().hex}"

    def make(documents):
        lines = (
            json.dumps(line) for id, source in documents.items() for line in ({"index": {"_id": id}}, source)
        )
        headers = {"Content-Type": "application/x-ndjson"}
        reply = requests.post(
            f"{url}/_bulk?refresh=true", "\n".join(lines) + "\n", headers=headers, timeout=120
        )
        assert not reply.json()["errors"]
        return url

    yield make
    requests.delete(url, timeout=60)


def test_the_suggested_command_keeps_ids_views_and_drafts(cli, make_index, reader):
    advice = cli("import", make_index(POSTS), status=1).stderr
    assert "read_count (long): 321" in advice
    assert reader.states() == {}
    [command] = [line for line in advice.splitlines() if line.strip().startswith("inkseek import")]
    cli(*shlex.split(command)[1:])
    kite = reader.article("风筝")
    assert (kite.id, kite.views, kite.intro, kite.cover) == (
        KEPT_ID,
        321,
        "春天",
        "https://x.example/kite.png",
    )
    assert (kite.body, kite.lang) == ("起风了。\n\n放 **风筝**。\n", "zh")
    assert kite.publish_at == datetime(2020, 9, 13, 12, 26, 40, tzinfo=UTC)
    assert reader.article("Bread").body == POSTS["7"]["content"]
    assert (reader.title(f"/result/{KEPT_ID}"), reader.title("/result/7")) == ("风筝", "Bread")
    assert reader.states()["未完"] == "draft"


def test_a_misspelt_draft_marker_publishes_nothing(cli, make_index, reader):
    refusal = cli("import", make_index(POSTS), "--map", "body=content", "--draft-when", "edited=x", status=1)
    assert "no field 'edited'" in refusal.stderr
    assert reader.states() == {}


def test_more_documents_than_one_search_can_give(cli, make_index):
    url = make_index({str(number): {"name": f"Post {number}"} for number in range(10_050)})
    assert (
        json.loads(cli("import", url, "--map", "title=name", "--dry-run", "--json").stdout)["created"]
        == 10_050
    )


def test_an_alias_field_marks_drafts_and_one_that_no_document_holds_is_refused(cli, make_index, reader):
    url = make_index(POSTS)
    added = {"state": {"type": "alias", "path": "edit"}, "stage": {"type": "keyword"}}
    added["text"] = {"type": "alias", "path": "introduction"}
    assert requests.put(f"{url}/_mapping", json={"properties": added}, timeout=60).ok
    refusal = cli("import", url, "--map", "body=text", "--draft-when", "stage=x", status=1)
    assert ("holds 'stage'" in refusal.stderr, reader.states()) == (True, {})
    cli("import", url, "--map", "body=text", "--draft-when", "state=编辑中")
    assert reader.states() == {"风筝": "published", "Bread": "published", "未完": "draft"}
    assert reader.article("风筝").body == "春天"


def test_a_private_authority_and_an_api_key(cli, make_index, make_settings, monkeypatch, tmp_path):
    index = make_index(POSTS).rpartition("/")[2]
    authority, certificate = private_authority(tmp_path)
    trusting = make_settings("embedded", search_ca_file=str(authority))
    with gateway(authorization="ApiKey a2V5", certificate=certificate) as address:
        command = ("import", f"https://{address}/{index}", "--map", "body=content", "--dry-run")
        assert "set search_ca_file" in cli(*command, status=1).stderr
        assert "SOURCE_API_KEY" in cli(*command, settings=trusting, status=1).stderr
        assert "3 new" in cli(*command, settings=replace(trusting, search_api_key="a2V5")).stdout
        of_another_server = replace(trusting, search_api_key="a2V5", search_url=os.environ["TEST_SEARCH_URL"])
        with pytest.raises(BadInput, match="refused the login"):
            RemoteIndex(command[1], of_another_server).count()
        monkeypatch.setenv("SOURCE_API_KEY", "a2V5")
        assert RemoteIndex(command[1], of_another_server).count() == 3
