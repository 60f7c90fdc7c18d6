"""What `inkseek serve` runs. This process is the first worker, and keeps the others and the indexer running.

A supervisor that only waited would add a fifth to the memory of a small site.
"""

import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from inkseek import limits
from inkseek.app import Inkseek
from inkseek.app.health import check_at_start
from inkseek.app.jobs import run_indexer, start_job
from inkseek.errors import BadInput
from inkseek.processes import Job
from inkseek.settings import Settings
from inkseek.web.monitoring.latencies import Latencies
from inkseek.web.server.supervisor import Supervisor
from inkseek.web.server.worker import SECONDS_TO_FINISH, prepare_process, work, work_beside

INDEXER_SECONDS_TO_STOP = 3  # nothing is lost by killing it: the next one replays the log


def run_server(settings: Settings, host: str, port: int, workers: int, say: Callable[[str], object]) -> None:
    """Serve until SIGINT or SIGTERM."""
    if workers > 1 and sys.platform != "linux":
        raise BadInput("Only Linux can share a port between workers. Leave out --workers.")
    host, port = _free_address(host, port)
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    prepare_process()
    _allow_many_connections()
    check_at_start(settings, say)
    latencies = Latencies()
    another_worker = partial(
        Job, work_beside, settings, latencies.file, host, port, descriptors=[latencies.file]
    )
    with (
        Inkseek(settings) as inkseek,
        Supervisor(partial(start_job, inkseek, run_indexer), 1, INDEXER_SECONDS_TO_STOP) as indexer,
        Supervisor(another_worker, workers - 1, SECONDS_TO_FINISH + 5) as others,
    ):
        inkseek.leases.renew()
        token = inkseek.users.setup_token()

        def on_start() -> None:
            indexer.start()  # only now, so that on one core the pages come first
            others.start()
            say(f"Inkseek is serving {settings.data} at {url}")
            if token:
                say(f"Create the first user at {url}/admin/setup?token={token}")

        work(inkseek, latencies, host, port, on_start, on_stop=others.stop)


def _free_address(host: str, port: int) -> tuple[str, int]:
    """Workers share their port, so they would share it with another Inkseek too, and not say a word."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        with socket.create_server((host, port), family=family) as probe:
            address, port, *_ = probe.getsockname()  # granian takes no names, such as localhost
            return address, port
    except OSError as error:
        cause = (error.strerror or str(error)).split(" (while")[0]
        raise BadInput(
            f"Cannot listen on {host}:{port} ({cause}). Choose another --port or --host."
        ) from None


def _allow_many_connections() -> None:
    """Each connection is an open file, and many systems allow only 1,024 or fewer unless asked."""
    with suppress(ImportError, ValueError):
        import resource

        allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = max(allowed, 2 * limits.CONNECTIONS + 1024)
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted if most < 0 else min(wanted, most), most))
