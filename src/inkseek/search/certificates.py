"""Which certificates of search servers are trusted."""

import ssl
from pathlib import Path

from inkseek.errors import BadInput
from inkseek.settings import Settings


def tls_context(settings: Settings) -> ssl.SSLContext:
    """It checks the host's name, and trusts only the CA in `search_ca_file` until others are added.

    Python 3.13's default context also demands a key usage of the CA. The ones that Elasticsearch generated
    before April 2025 have none.
    """
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # the file may hold an intermediate CA alone
    if settings.search_ca_file:
        file = settings.data / Path(settings.search_ca_file).expanduser()
        try:
            context.load_verify_locations(file)
        except OSError as error:
            raise BadInput(
                f"search_ca_file names {file}, which is no certificate: {error.strerror}"
            ) from None
    return context
