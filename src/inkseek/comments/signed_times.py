"""A form says when its page was sent, with a signature. Programs post at once, or reuse one form for ever."""

import hmac
import time

from inkseek import limits
from inkseek.accounts.digests import same
from inkseek.accounts.site_secrets import site_secret
from inkseek.errors import BadInput
from inkseek.messages import Message
from inkseek.store import Follower, Store


class SignedTimes:
    """Making one may write to the store. After that, none of its methods runs a query."""

    def __init__(self, store: Store, follower: Follower) -> None:
        self._store = store
        with follower.lock:
            self._read_key()
            follower.subscribe("restores", lambda _keys: self._read_key())

    def now(self) -> str:
        return self._signed(str(int(time.time())))

    def check(self, signed: str) -> None:
        age = self._age(signed)
        if age is None:
            raise BadInput(Message("This form has expired. Your comment is below: please send it again."))
        if age < limits.COMMENT_LEAST_SECONDS:
            raise BadInput(Message("That was quicker than people type. Wait a moment, and send it again."))

    def renewed(self, signed: str) -> str:
        """For a form that is shown again. Its writer need not wait twice."""
        return self.now() if self._age(signed) is None else signed

    def _age(self, signed: str) -> float | None:
        """None if it is forged or too old."""
        seconds = signed.partition(".")[0]
        if not same(signed, self._signed(seconds)):
            return None
        age = time.time() - int(seconds)
        return age if age < limits.COMMENT_FORM_HOURS * 3600 else None

    def _signed(self, seconds: str) -> str:
        return f"{seconds}.{hmac.digest(self._key, seconds.encode(), 'sha256').hex()[:24]}"

    def _read_key(self) -> None:
        self._key = site_secret(self._store, "comments").encode()
