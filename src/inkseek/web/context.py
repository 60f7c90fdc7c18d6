from ipaddress import ip_address

from flask import current_app, request

from inkseek.app import Inkseek


def current() -> Inkseek:
    """The Inkseek behind the Flask app that is answering this request."""
    inkseek: Inkseek = current_app.extensions["inkseek"]
    return inkseek


def caller_network() -> str:
    """Who is calling, for a rate limit. One subscriber has a whole /64 of IPv6 addresses."""
    try:
        address = ip_address(request.remote_addr or "")
    except ValueError:
        return ""
    if address.version == 4:
        return str(address)
    return str(address.ipv4_mapped or address.packed[:8].hex())
