"""The security headers of a public page."""

import hashlib
import re
from base64 import b64encode
from functools import lru_cache

SCRIPT = re.compile(r"<script\b[^>]*>(.*?)</script", re.DOTALL | re.IGNORECASE)
ORIGIN = re.compile(r"""(?:(https?://)|(?<=["'=])//)([a-z0-9][a-z0-9.-]*(?::\d+)?)""", re.IGNORECASE)


@lru_cache(maxsize=4)
def security_headers(snippet: str) -> dict[str, str]:
    """Authors may show pictures, video and frames from anywhere. Only the snippet may bring scripts."""
    origins = sorted({scheme + host for scheme, host in ORIGIN.findall(snippet)})
    inline = [_hash(code) for code in SCRIPT.findall(snippet) if code]
    # Comment and analytics services talk to more hosts than their snippets name.
    others = ["https:", *origins] if snippet else []
    policy = {
        "default-src": ["'self'", *others],
        "script-src": ["'self'", *origins, *inline],
        "style-src": ["'self'", "'unsafe-inline'", *others],
        "img-src": ["*", "data:"],
        "media-src": ["*"],
        "frame-src": ["https:", *origins],
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
    }
    return {
        "Content-Security-Policy": "; ".join(" ".join([name, *values]) for name, values in policy.items()),
        "X-Content-Type-Options": "nosniff",
    }


def _hash(code: str) -> str:
    # A browser hashes the script as it parsed it, with every line break a line feed.
    digest = hashlib.sha256(re.sub(r"\r\n?", "\n", code).encode()).digest()
    return f"'sha256-{b64encode(digest).decode()}'"
