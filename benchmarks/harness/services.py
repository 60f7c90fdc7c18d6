"""Private instances of PostgreSQL, Redis and OpenSearch, through scripts/. The fault tests use them too."""

import os
import subprocess
from pathlib import Path

import psycopg

from benchmarks.harness.processes import free_port

SCRIPTS = Path(__file__).parents[2] / "scripts"


class Service:
    def __init__(self, name: str, **environment: str) -> None:
        self.name, self.port, self._environment = name, free_port(), environment

    def __enter__(self) -> "Service":
        try:
            self.start()
        except BaseException:
            self.wipe()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.wipe()

    def start(self) -> None:
        self.url = self._script("start")
        self.pid = int(self._script("pid"))

    def stop(self) -> None:
        self._script("stop")

    def wipe(self) -> None:
        self._script("wipe")

    def _script(self, action: str) -> str:
        command = [SCRIPTS / self.name, action, str(self.port)]
        return subprocess.check_output(command, env=os.environ | self._environment, text=True).strip()


def new_database(postgres: Service, name: str) -> str:
    """Create an empty database, and give its URL."""
    with psycopg.connect(postgres.url, autocommit=True) as connection:
        connection.execute(f'CREATE DATABASE "{name}"')
    return f"{postgres.url.rpartition('/')[0]}/{name}"
