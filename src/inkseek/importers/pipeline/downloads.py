"""Fetches files from the old site, and from nowhere else, within limits of size and time."""

import time
from urllib.parse import urljoin

import urllib3

from inkseek import limits
from inkseek.errors import BadInput
from inkseek.importers.model import OldSite, host_of

MOST_REDIRECTS = 3
MOST_FAILURES = 5  # in a row, after which the host counts as down


class Downloader:
    def __init__(self, site: OldSite) -> None:
        if not site.hosts:
            raise BadInput(
                "The source does not say where the old site is. To download from it, give --old-url."
            )
        self._base, self._hosts = site.url, site.hosts
        self._failures = 0
        self._http = urllib3.PoolManager(retries=False, headers={"User-Agent": "Inkseek importer"})

    def fetch(self, url: str) -> bytes:
        if self._failures >= MOST_FAILURES:
            raise BadInput("the old site has stopped answering")
        try:
            data = self._follow(urljoin(self._base, url), time.monotonic() + limits.DOWNLOAD_SECONDS)
        except (urllib3.exceptions.HTTPError, TimeoutError, ValueError) as error:
            self._failures += 1
            raise BadInput(str(error)) from None
        self._failures = 0
        return data

    def _follow(self, url: str, deadline: float) -> bytes:
        for _ in range(MOST_REDIRECTS + 1):
            if host_of(url) not in self._hosts or not url.startswith(("http://", "https://")):
                raise BadInput(f"{url} is not on the old site")
            with self._http.request("GET", url, preload_content=False, timeout=_left(deadline)) as reply:
                if not (location := reply.get_redirect_location()):
                    return _body(reply, deadline)
            url = urljoin(url, location)
        raise BadInput("too many redirects")


def _body(reply: urllib3.BaseHTTPResponse, deadline: float) -> bytes:
    if reply.status != 200:
        raise BadInput(f"the old site answered {reply.status}")
    if reply.headers.get("Content-Type", "").startswith("text/html"):
        raise BadInput("the old site answered with a page")
    data = bytearray()
    while chunk := reply.read1(64 * 1024):
        data += chunk
        _left(deadline)
        if len(data) > limits.MEDIA_BYTES:
            raise BadInput(f"it is larger than {limits.MEDIA_BYTES // limits.MB} MB")
    return bytes(data)


def _left(deadline: float) -> float:
    if (seconds := deadline - time.monotonic()) <= 0:
        raise TimeoutError(f"it took more than {limits.DOWNLOAD_SECONDS} seconds")
    return seconds
