"""nginx with precompressed static files: the limit that a page server can approach."""

import gzip
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.harness import Bench, Load
from benchmarks.harness.processes import Server, free_port, serving

CONFIGURATION = """
daemon off; worker_processes 1; pid {folder}/nginx.pid;
events {{ worker_connections 1024; }}
http {{
  access_log off; sendfile on; tcp_nopush on; keepalive_requests 1000000; default_type text/html;
  client_body_temp_path {folder}; fastcgi_temp_path {folder}; proxy_temp_path {folder};
  scgi_temp_path {folder}; uwsgi_temp_path {folder};
  server {{ listen 127.0.0.1:{port}; root {folder}; {directives} }}
}}
"""


@contextmanager
def serve(folder: Path, port: int, directives: str) -> Iterator[Server]:
    configuration = folder / "nginx.conf"
    configuration.write_text(CONFIGURATION.format(folder=folder, port=port, directives=directives))
    nginx = shutil.which("nginx") or "/usr/sbin/nginx"
    with serving([nginx, "-e", "stderr", "-c", configuration], port) as server:
        yield server


@contextmanager
def mirror(bench: Bench, load: Load) -> Iterator[Load]:
    """The same replies as files."""
    folder = Path(tempfile.mkdtemp(dir=bench.scratch))
    folder.chmod(0o755)
    for number, (content, _) in enumerate(load.replies(load.requests)):
        (folder / f"{number}.gz").write_bytes(gzip.compress(content))
    with serve(folder, free_port(), "gzip_static always;") as server:
        yield Load(server.url, [f"/{number}" for number in range(len(load.requests))], expect=load.expect)
