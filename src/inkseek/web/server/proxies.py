"""Who is asking, and for which site. Forwarded headers count only from the configured proxies."""

from collections.abc import Sequence
from ipaddress import IPv6Address, ip_address, ip_network
from typing import NamedTuple

from granian.rsgi import Headers, Scope


class Caller(NamedTuple):
    address: str
    scheme: str
    host: str


class Proxies:
    def __init__(self, networks: Sequence[str]) -> None:
        self._networks = [ip_network(network, strict=False) for network in networks]

    def caller(self, scope: Scope, headers: Headers) -> Caller:
        address = _without_port(scope.client)
        host = headers.get("host") or scope.server
        if not (self._networks and self._trusts(address)):
            return Caller(address, scope.scheme, host)
        # Each proxy appends its client's address. Entries before the last untrusted one may be forged.
        for hop in reversed(_listed(headers, "x-forwarded-for")):
            address = _without_port(hop)
            if not self._trusts(address):
                break
        scheme = "https" if _listed(headers, "x-forwarded-proto")[:1] == ["https"] else scope.scheme
        return Caller(address, scheme, [host, *_listed(headers, "x-forwarded-host")][-1])

    def _trusts(self, text: str) -> bool:
        try:
            address = ip_address(text)
        except ValueError:
            return False
        if isinstance(address, IPv6Address) and address.ipv4_mapped:
            address = address.ipv4_mapped
        return any(address in network for network in self._networks)


def _listed(headers: Headers, wanted: str) -> list[str]:
    lines = [value for name, value in headers.items() if name == wanted]
    return [item.strip().lower() for line in lines for item in line.split(",") if item.strip()]


def _without_port(address: str) -> str:
    if address.startswith("["):
        return address[1:].partition("]")[0]
    return address.partition(":")[0] if address.count(":") == 1 else address
