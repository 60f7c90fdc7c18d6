"""Slows down guessing, without letting a stranger's guesses lock the owner out.

A user name's count never refuses a login by itself, since any stranger could use that count up.
"""

from flask import request

from inkseek.accounts.digests import same
from inkseek.errors import RateLimited
from inkseek.web.admin import cookies
from inkseek.web.context import caller_network, current

SIEGE_SECONDS = 900
SIEGE_FACTOR = 10  # a name is under siege after this many minutes' worth of one address's attempts
TRIES_UNDER_SIEGE = 3
CODES_PER_SIEGE = 10


def count_attempt(name: str) -> None:
    app = current()
    limit = app.settings.logins_per_minute
    if _is_known_device(name):  # counted apart, since it may share its address with the guesser
        app.limiter.check("login-device", cookies.device(), limit)
        return
    app.limiter.check("login", caller_network(), limit)
    try:
        app.limiter.check("login-name", name, limit * SIEGE_FACTOR, SIEGE_SECONDS)
    except RateLimited:
        app.limiter.check("login-siege", f"{name} {caller_network()}", TRIES_UNDER_SIEGE, SIEGE_SECONDS)


def count_code(name: str) -> None:
    """Only someone who has the password gets this far."""
    current().limiter.check("login-code", name, CODES_PER_SIEGE, SIEGE_SECONDS)


def note_success(name: str) -> None:
    app = current()
    app.limiter.reset("login-code", name)
    app.limiter.reset("login-device", cookies.device())
    cookies.put(cookies.KNOWN_DEVICE, app.logins.device_proof(name, cookies.device()))


def _is_known_device(name: str) -> bool:
    proof = request.cookies.get(cookies.KNOWN_DEVICE)
    return bool(proof and same(proof, current().logins.device_proof(name, cookies.device())))
