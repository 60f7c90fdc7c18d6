"""An index's life in each store: switching, loss and damage, and what a keystroke costs Redis."""

import os
import shutil
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from threading import Barrier

import psutil
import pytest
from msgspec.structs import replace

from inkseek.app import Inkseek
from inkseek.errors import IndexNotReady, Unavailable
from inkseek.store.redis import Redis
from inkseek.suggest import open_engine
from inkseek.suggest.stores.sqlite import SqliteStores
from tests.suggest.support import WORDS, texts
from tests.support import eventually


@pytest.fixture
def on_redis(make_settings, redis_server, redis_client):
    return make_settings("embedded", redis_url=redis_server.url)


def documents(*words):
    return [(word, {"text": word}) for word in words]


def found(engine, typed):
    return [each.text for each in engine.index("words").suggest(WORDS, typed)]


def test_readers_keep_the_old_index_until_the_new_one_is_whole(settings, as_if_large):
    with closing(open_engine(settings)) as writer, closing(open_engine(settings)) as reader:
        index = writer.index("words")
        assert index.position(WORDS) is None
        with pytest.raises(IndexNotReady):
            found(reader, "a")
        index.rebuild(WORDS, documents("apple"), 5)

        def slowly(*words, fail=False):
            yield from documents(*words)
            assert found(reader, "a") == ["apple"]
            if fail:
                raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            index.rebuild(WORDS, slowly("almond", fail=True), 6)
        assert (found(reader, "a"), index.position(WORDS)) == (["apple"], 5)
        index.rebuild(WORDS, slowly("apricot"), 7)
        assert found(reader, "a") == ["apricot"]

        for _ in range(2):  # a replay changes nothing
            index.apply(WORDS, [("apricot", None), *documents("avocado")], 8)
        assert found(reader, "a") == found(reader, "avacado") == ["avocado"]
        assert found(reader, "aprikot") == []
        assert reader.index("words").position(WORDS) == 8
        assert index.position(replace(WORDS, build="another")) is None
        assert index.position(replace(WORDS, settings=replace(WORDS.settings, weight="shelf"))) is None

        assert reader.uids() == {"words"}
        index.drop()
        assert reader.uids() == set()
        with pytest.raises(IndexNotReady):
            found(reader, "a")


@pytest.mark.embedded
@pytest.mark.parametrize("damage", [b"", b"not a database" * 100, None])
def test_a_damaged_file_is_rebuilt(settings, damage):
    with closing(open_engine(settings)) as engine:
        engine.index("words").rebuild(WORDS, documents("apple"), 1)
    [file] = settings.data.glob("indexes/suggest/words/*.db")
    file.unlink() if damage is None else file.write_bytes(damage)
    with closing(open_engine(settings)) as engine:
        with pytest.raises(IndexNotReady):
            found(engine, "a")
        assert engine.index("words").position(WORDS) is None
        engine.index("words").rebuild(WORDS, documents("apple"), 1)
        assert found(engine, "a") == ["apple"]


@pytest.mark.embedded
def test_a_reader_notices_that_the_files_were_deleted_and_made_again(settings):
    with closing(open_engine(settings)) as writer, closing(open_engine(settings)) as reader:
        index = writer.index("words")
        for word in ("apple", "apricot", "almond"):
            index.rebuild(WORDS, documents(word), 1)
            assert found(reader, "a") == [word]
            shutil.rmtree(settings.data / "indexes")
            eventually(lambda: index.position(WORDS) is None)


@pytest.mark.parametrize("part", ["members", "records"])
def test_an_evicted_key_is_noticed_and_rebuilt(on_redis, redis_client, part):
    with Inkseek(on_redis) as app:
        fruit = app.collection("fruit").create()
        fruit.add([{"name": "apple"}])
        index = app.suggest_engine.index(fruit.definition.uid)
        [key] = redis_client.scan_iter(f"inkseek:suggest:{fruit.definition.uid}:{part}")
        redis_client.delete(key)
        with pytest.raises(IndexNotReady):
            index.suggest(fruit.definition, "ap")
        fruit.wait()
        assert texts(fruit, "ap") == ["apple"]


def test_a_plain_prefix_costs_one_round_trip_and_no_write(on_redis, redis_client, monkeypatch):
    with closing(open_engine(on_redis)) as engine:
        engine.index("words").rebuild(WORDS, documents(*(f"word{n}" for n in range(500)), "zebra", "重庆"), 1)
        found(engine, "zebr")
        monkeypatch.setattr("inkseek.suggest.index.monotonic", lambda: 0)  # it recounts once a second
        for typed, trips in {"w": 1, "word1": 1, "ze": 1, "重": 1, "cq": 1, "zebr": 1}.items():
            redis_client.config_resetstat()
            assert found(engine, typed)
            calls = {name: stats["calls"] for name, stats in redis_client.info("commandstats").items()}
            assert calls["cmdstat_hmget"] == trips  # each round trip ends with one
            assert {name[8:] for name in calls} <= {
                "hmget",
                "zscore",
                "zrangebylex",
                "config|resetstat",
                "config",
            }


def test_only_one_call_waits_for_a_frozen_redis_and_none_shows_the_password(
    make_settings, redis_server, redis_client
):
    redis_client.acl_setuser("reader", enabled=True, passwords=["+hunter2"], commands=["+@all"], keys=["*"])
    client = Redis(make_settings("embedded", redis_url=redis_server.url.replace("//", "//reader:hunter2@")))
    assert client.call("PING") == b"PONG"
    redis_client.client_kill_filter(user="reader")
    assert client.call("PING") == b"PONG"  # a closed connection is no outage

    os.kill(redis_server.pid, signal.SIGSTOP)
    try:
        with pytest.raises(Unavailable, match=f"Redis at 127.0.0.1:{redis_server.port}") as failure:
            client.call("PING")
        with pytest.raises(Unavailable):
            client.call("SET", "sent", 1)
    finally:
        os.kill(redis_server.pid, signal.SIGCONT)
    assert "hunter2" not in str(failure.value)

    def is_back():
        with suppress(Unavailable):
            return client.call("PING")

    eventually(is_back)
    assert not redis_client.exists("sent")


def test_a_reader_that_found_no_such_word_corrects_to_it_once_it_is_written(settings, as_if_large):
    with closing(open_engine(settings)) as writer, closing(open_engine(settings)) as reader:
        index = writer.index("words")
        index.rebuild(WORDS, [], 1)
        for word, typed in {"lemon": "lemin", "apricot": "aprikot", "mandarin": "mxndxrin"}.items():
            assert found(reader, typed) == found(reader, typed) == []
            index.apply(WORDS, documents(word), 2)
            assert found(reader, typed) == found(reader, typed) == [word]
        assert found(reader, "avacado") == found(reader, "avacado") == []
        index.rebuild(WORDS, documents("avocado"), 3)
        assert found(reader, "avacado") == ["avocado"]


@pytest.mark.embedded
@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
def test_threads_that_read_a_large_index_keep_little_of_it(settings):
    records = {b"%d" % number: bytes(25_000) for number in range(1000)}
    threads, store = 8, SqliteStores(settings.data).open("words")
    with store.replace() as draft:
        draft.put(records)
    together, process = Barrier(threads), psutil.Process()

    def read_everything(_):
        together.wait()
        return sum(len(store.get([name])[0]) for name in records)

    with ThreadPoolExecutor(threads) as pool:
        before = process.memory_info().rss
        [size] = set(pool.map(read_everything, range(threads)))
        assert process.memory_info().rss - before < 2 * size
