"""Two nodes under load, on services of their own, which are killed, frozen and emptied."""

import os
import signal
from contextlib import ExitStack, contextmanager
from itertools import count
from statistics import median

import psutil
import psycopg
import pytest
import redis
import requests

from benchmarks.harness.processes import family
from benchmarks.harness.services import Service
from inkseek.app import Inkseek
from inkseek.app.health import examine
from inkseek.settings import load_settings
from inkseek.store.database import lock_number
from inkseek.store.redis import READ_SECONDS
from tests import services
from tests.operations.traffic import Traffic
from tests.support import eventually, missing, publish, running_server

pytestmark = [pytest.mark.xdist_group("faults"), pytest.mark.timeout(900)]

PASSWORD = "hunter2"
OPERATOR = {"Authorization": "Bearer operator"}
STEADY_ARTICLES = 30


class Site:
    def __init__(self, folders, stack):
        self.postgres, self.redis, self.search = (
            stack.enter_context(Service(name)) for name in ("postgres", "redis", "opensearch")
        )
        urls = {
            "database_url": self.postgres.url.replace("@", f":{PASSWORD}@"),
            "redis_url": self.redis.url.replace("//", f"//default:{PASSWORD}@"),
            "search_url": self.search.url.replace("//", f"//ink:{PASSWORD}@"),
        }
        self.settings = [
            load_settings(folders.mktemp("node"), metrics_token="operator", **urls) for _ in range(2)
        ]
        with Inkseek(self.settings[0]) as app:
            paths = [
                publish(app, f"Harbour log {n}", "Boats in the harbour.", path=f"/log/{n}/", wait=False).url
                for n in range(STEADY_ARTICLES)
            ]
            key = app.keys.create("write")
            app.collection("boats").create(public=True).add({"name": "Sloop"})
        self._stack, self._numbers = stack, count()
        self.nodes = [self.start_node(number) for number in range(2)]
        self.traffic = Traffic([node.url for node in self.nodes], key, paths)

    def start_node(self, number):
        return self._stack.enter_context(running_server(self.settings[number]))

    def publish_one(self):
        """An article that both nodes have served, so that every cache holds it."""
        number = next(self._numbers)
        id, title = f"withdrawn{number:011}", f"Withdrawn harbour notice {number:03}"
        document = {"title": title, "body": "harbour", "lang": "en", "status": "published"}
        self.traffic.put(id, document).raise_for_status()
        self.await_page(id, lambda page: title in page.text)
        self.converge()
        return id

    def withdraw(self, id):
        document = self.traffic.acknowledged[id]
        self.traffic.put(id, document | {"status": "draft"}).raise_for_status()
        self.await_page(id, lambda page: page.status_code == 404)
        self.traffic.withdrawn.add(document["title"][-10:])  # past where a highlight would fall

    def await_page(self, id, is_right):
        for url in self.traffic.urls:
            eventually(lambda url=url: is_right(requests.get(f"{url}/result/{id}")))

    def indexer(self):
        """The number of the node that indexes, and the process that holds the lock."""
        holders = """SELECT client_port FROM pg_locks JOIN pg_stat_activity USING (pid)
                     WHERE locktype = 'advisory' AND granted AND objid = %s"""
        with psycopg.connect(self.postgres.url) as connection:
            [(port,)] = eventually(lambda: connection.execute(holders, [lock_number("indexer")]).fetchall())
        for number, node in enumerate(self.nodes):
            for process in family(node.process.pid):
                if any(each.laddr.port == port for each in process.net_connections("tcp")):
                    return number, process
        raise psutil.NoSuchProcess(0)

    def converge(self):
        """Every acknowledged write is in both indexes, on every node, with nobody's help."""
        written = dict(self.traffic.acknowledged)
        published = {id for id, document in written.items() if document["status"] == "published"}

        def has_all(url):
            body = {"query": {"ids": {"values": list(written)}}, "size": 10_000, "_source": False}
            found = requests.post(f"{url}/api/articles/_search", json=body)
            assert found.ok, found.text
            assert {hit["_id"] for hit in found.json()["hits"]["hits"]} == published
            for id in [*sorted(published)[-8:], *sorted(published)[:2]]:
                offered = requests.get(f"{url}/api/articles/_suggest", {"q": written[id]["title"]})
                assert offered.ok, offered.text
                assert id in [each["id"] for each in offered.json()["suggestions"]]
            return requests.get(f"{url}/healthz").json()["status"] == "ok"

        for url in self.traffic.urls:
            eventually(lambda url=url: has_all(url), 120)


@pytest.fixture(scope="module")
def running_site(tmp_path_factory):
    if not services.are_configured():
        missing(f"needs the programs behind {services.NEEDED}")
    with ExitStack() as stack:
        yield Site(tmp_path_factory, stack)


@pytest.fixture
def site(running_site):
    """Under load for the length of a test, and whole again afterwards."""
    site, traffic = running_site, running_site.traffic
    site.converge()
    traffic.replies.clear()
    with traffic:
        yield site
        site.converge()
    site.converge()
    assert not traffic.leaks
    with Inkseek(site.settings[0]) as app:
        assert app.articles.find(traffic.acknowledged).keys() == traffic.acknowledged.keys()
    assert {reply.status for reply in traffic.replies} <= {200, 201, 503}
    # A lost index must be an error, never an empty list.
    assert all(
        "arbour" in reply.text for reply in traffic.replies if (reply.kind, reply.status) == ("search", 200)
    )
    assert not [finding for finding in examine(site.settings[0]) if finding.state == "failed"]
    assert not [node for node in site.nodes if PASSWORD in node.log.read_text()]


@contextmanager
def killed(service):
    os.kill(service.pid, signal.SIGKILL)
    try:
        yield
    finally:
        service.stop()
        service.start()


@contextmanager
def frozen(service):
    os.kill(service.pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(service.pid, signal.SIGCONT)


def assert_pages_were_whole(replies):
    pages = [reply for reply in replies if reply.kind == "page"]
    assert {
        (page.status, page.text.count("<article") >= 6, 'id="recommended"' in page.text) for page in pages
    } == {(200, True, True)}


@pytest.mark.parametrize("fault", [killed, frozen])
@pytest.mark.parametrize(
    ("name", "lost", "kept", "cause"),
    [("redis", "suggest", "search", "Redis"), ("search", "search", "suggest", "search server")],
)
def test_pages_and_writes_go_on_through_an_outage(site, fault, name, lost, kept, cause):
    notice = site.publish_one()
    with fault(getattr(site, name)):
        site.withdraw(notice)
        replies = site.traffic.sample()
        id = f"{name:_<10}{fault.__name__:_<10}"  # a page that no cache holds
        site.traffic.put(id, {"title": f"Dispatch {id}", "body": "", "lang": "en", "status": "published"})
        site.await_page(id, lambda page: page.ok and 'id="recommended"' in page.text)

        refused = [reply for reply in replies if reply.kind == lost][2:]  # past any that began before
        assert all(reply.status == 503 and cause in reply.text for reply in refused), refused
        assert {reply.status for reply in replies if reply.kind == kept} == {200}
        # Had each waited for the service, the typical one would take longer than the shortest time-out.
        for kind in ("page", lost):
            assert median(reply.seconds for reply in replies if reply.kind == kind) < READ_SECONDS

        address = f"{site.nodes[0].url}/healthz"
        health = eventually(lambda: cause in (told := requests.get(address, headers=OPERATOR).text) and told)
        failed = [finding.detail for finding in examine(site.settings[0]) if finding.state == "failed"]
        assert any(cause in detail for detail in failed)
        assert PASSWORD not in health + "".join(failed) + "".join(reply.text for reply in refused)
    site.traffic.sample()
    assert_pages_were_whole(site.traffic.replies)
    assert {reply.status for reply in site.traffic.replies if reply.kind == "write"} <= {200, 201}


def test_an_emptied_redis_is_filled_again_and_never_says_no_matches(site):
    with redis.Redis(port=site.redis.port) as client:
        client.flushall()
    for _ in range(20):
        offered = requests.get(f"{site.nodes[0].url}/api/articles/_suggest?q=harb")
        assert offered.status_code == 503 or offered.json()["suggestions"]
    site.traffic.sample()
    assert_pages_were_whole(site.traffic.replies)


def test_a_redis_restored_from_an_old_snapshot_brings_nothing_back(site):
    notice, edited = site.publish_one(), site.publish_one()
    with redis.Redis(port=site.redis.port) as client:
        client.save()
    site.withdraw(notice)
    site.traffic.put(edited, site.traffic.acknowledged[edited] | {"body": "The harbour has moved."})
    site.converge()
    site.redis.stop()
    site.redis.start()
    site.traffic.sample()
    with running_server(site.settings[0]) as newcomer:  # its own cache is empty, so it asks Redis
        assert "has moved" in requests.get(f"{newcomer.url}/result/{edited}").text
        assert requests.get(f"{newcomer.url}/result/{notice}").status_code == 404
    assert_pages_were_whole(site.traffic.replies)


def test_a_deleted_search_index_is_built_again(site):
    requests.delete(f"{site.search.url}/inkseek.*").raise_for_status()
    site.traffic.sample()
    assert_pages_were_whole(site.traffic.replies)


def test_a_restart_of_postgresql_loses_no_acknowledged_write(site):
    site.traffic.sample()
    site.postgres.stop()
    try:
        site.traffic.sample()
        document = {"title": "Refused", "body": "", "lang": "en", "status": "draft"}
        refusal = site.traffic.put("r" * 20, document)
        assert (refusal.status_code, "PostgreSQL" in refusal.text) == (503, True)
        for endpoint in ("_search", "_suggest"):
            assert "Sloop" in requests.get(f"{site.nodes[0].url}/api/boats/{endpoint}?q=sloop").text
        assert (
            PASSWORD not in refusal.text + requests.get(f"{site.nodes[0].url}/healthz", headers=OPERATOR).text
        )
    finally:
        site.postgres.start()
    written = len(site.traffic.acknowledged)
    eventually(lambda: len(site.traffic.acknowledged) > written + 3)


def test_the_other_node_takes_over_when_the_indexing_one_is_killed(site):
    number, _ = site.indexer()
    site.traffic.urls = [site.nodes[1 - number].url]
    os.killpg(site.nodes[number].process.pid, signal.SIGKILL)
    try:
        site.withdraw(site.publish_one())
        assert site.indexer()[0] == 1 - number
    finally:
        site.nodes[number] = site.start_node(number)
        site.traffic.urls = [node.url for node in site.nodes]
    assert_pages_were_whole(site.traffic.replies)


def test_indexing_goes_on_when_both_indexers_are_killed_in_turn(site):
    for _ in range(3):
        site.indexer()[1].kill()
        site.publish_one()
