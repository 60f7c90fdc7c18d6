"""Gives each test its own database and namespace on the real servers that the TEST_ variables name."""

import os
from contextlib import contextmanager

import requests

from tests.support import missing

VARIABLES = ("TEST_DATABASE_URL", "TEST_REDIS_URL", "TEST_SEARCH_URL")
NEEDED = f"PostgreSQL, Redis and OpenSearch (set {', '.join(VARIABLES)})"


def are_configured():
    return all(map(os.environ.get, VARIABLES))


@contextmanager
def own_corner(name):
    """The settings for it. All that the test stored is removed afterwards."""
    if not are_configured():
        missing(f"needs {NEEDED}")
    database_url, redis_url, search_url = map(os.environ.get, VARIABLES)
    _administer(database_url, f"CREATE DATABASE {name}")
    try:
        yield {
            "namespace": name,
            "database_url": f"{database_url.rpartition('/')[0]}/{name}",
            "redis_url": redis_url,
            "search_url": search_url,
        }
    finally:
        _administer(database_url, f"DROP DATABASE {name} WITH (FORCE)")
        _empty_redis(redis_url, name)
        requests.delete(f"{search_url}/{name}*", timeout=60)


def _administer(url, statement):
    import psycopg

    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(statement)


def _empty_redis(url, namespace):
    import redis

    with redis.Redis.from_url(url) as client:
        if keys := list(client.scan_iter(f"{namespace}*", count=10_000)):
            client.unlink(*keys)
