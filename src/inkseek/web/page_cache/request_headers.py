"""What a request's headers say about the reader. A few values make up most requests, so they are memoised."""

import re
from functools import lru_cache

from werkzeug.http import parse_accept_header

# Longer values are cut to this, which bounds what the memos hold.
HEADER_CHARS_READ = 300

CRAWLER = re.compile(
    r"(?<!cu)bot|crawl|spider|slurp|scrap|archiver|fetcher|preview|monitor|lighthouse|externalhit"
    r"|externalagent|mediapartners|google-|googleother|whatsapp|feedly|\+https?://",
    re.IGNORECASE,
)


@lru_cache(maxsize=1024)
def is_crawler(user_agent: str) -> bool:
    return CRAWLER.search(user_agent) is not None


@lru_cache(maxsize=256)
def takes_gzip(accept_encoding: str) -> bool:
    return parse_accept_header(accept_encoding)["gzip"] > 0
