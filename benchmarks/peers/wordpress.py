"""WordPress from Debian's packages, on PHP-FPM, MariaDB and nginx, with no page cache."""

import getpass
import json
import os
import shutil
import subprocess
import time
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import quote

from benchmarks.harness import Bench, Load
from benchmarks.harness.processes import SERVER_CORE, free_port, memory_mb, on_core, running
from benchmarks.peers import nginx

ROUND_SECONDS = 4  # in one, it would hardly answer each connection once
PHP = Path(__file__).with_name("wordpress_php")
POOL = """
[global]
error_log = {folder}/php.log
[site]
listen = {folder}/php.sock
listen.mode = 0666
user = {user}
pm = static
pm.max_children = 2
"""
SITE = """
location / {{
  fastcgi_pass unix:{folder}/php.sock;
  include /etc/nginx/fastcgi_params;
  fastcgi_param SCRIPT_FILENAME {folder}/site/index.php;
  fastcgi_param SCRIPT_NAME /index.php;
  fastcgi_param HTTP_HOST $http_host;
  fastcgi_buffers 64 16k;
}}
"""


@dataclass
class WordPress:
    url: str
    folder: Path
    pids: list[int]
    import_seconds: float  # to insert the articles
    pages: Load
    home: Load
    tags: Load
    feed: Load
    sitemap: Load
    missing: Load

    def search(self, queries: Iterable[str]) -> Load:
        paths = [f"/?s={quote(query)}" for query in queries]
        return Load(self.url, paths, expect=b"search", seconds=ROUND_SECONDS)

    def memory_mb(self) -> float:
        return sum(memory_mb(pid) for pid in self.pids)


def site(bench: Bench) -> WordPress:
    """The usual site's articles, up to a thousand, served until the end of the run."""
    return bench.shared("wordpress", lambda: _start(bench))


def _start(bench: Bench) -> WordPress:
    folder, port, user = bench.scratch / "wordpress", free_port(), getpass.getuser()
    url = f"http://127.0.0.1:{port}"
    shutil.copytree("/usr/share/wordpress", folder / "site", ignore_dangling_symlinks=True)
    shutil.copy(PHP / "wp-config.php", folder / "site")
    shutil.copytree(PHP / "mu-plugins", folder / "site/wp-content/mu-plugins")
    (folder / "url").write_text(url)

    def start(socket: str, *command: object) -> int:
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = bench.enter_context(running(on_core(SERVER_CORE, command), **quiet))
        while not (folder / socket).exists():
            if process.poll() is not None:
                raise RuntimeError(f"{command} did not start")
            time.sleep(0.1)
        return process.pid

    database = ["--no-defaults", f"--datadir={folder}/database", f"--user={user}"]
    subprocess.run(["mariadb-install-db", *database], check=True, capture_output=True)
    private = [f"--socket={folder}/sql.sock", "--skip-networking", "--skip-grant-tables"]
    pids = [start("sql.sock", "/usr/sbin/mariadbd", *database, *private)]
    subprocess.run(["mariadb", "--no-defaults", private[0], "-e", "CREATE DATABASE wordpress"], check=True)

    installed = _install(folder, bench.site(bench.scale(1000)).articles)
    (folder / "pool.conf").write_text(POOL.format(folder=folder, user=user))
    fpm = max(Path("/usr/sbin").glob("php-fpm*"))
    pids.append(start("php.sock", fpm, "--nodaemonize", "-R", "-y", folder / "pool.conf"))
    pids.append(bench.enter_context(nginx.serve(folder, port, SITE.format(folder=folder))).pid)
    load = partial(Load, url, seconds=ROUND_SECONDS)
    return WordPress(
        url,
        folder,
        pids,
        installed["seconds"],
        pages=load(installed["pages"], expect=b'id="recommended"'),
        home=load(["/"], expect=b"wp-block-post-title"),
        tags=load(installed["tags"], expect=b"wp-block-post-title"),
        feed=load(["/feed/atom/"], expect=b"<entry>"),
        sitemap=load(["/wp-sitemap-posts-post-1.xml"], expect=b"<loc>"),
        missing=load([f"/missing/{number}/nothing/" for number in range(1000)], status=404),
    )


def _install(folder: Path, articles: list) -> dict:
    posts = [
        {
            "post_title": article.title,
            "post_content": article.html,
            "post_date": f"{article.publish_at:%Y-%m-%d %H:%M:%S}",
            "post_name": f"post-{number}",
            "post_status": "publish",
            "tags_input": list(article.tags),
        }
        for number, article in enumerate(articles)
    ]
    reply = subprocess.check_output(
        ["php", PHP / "install.php", folder / "site"],
        input=json.dumps(posts).encode(),
        env=os.environ | {"HTTP_HOST": "127.0.0.1"},
    )
    return json.loads(reply.splitlines()[-1])
