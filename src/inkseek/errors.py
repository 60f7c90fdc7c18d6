"""Failures that a user can act on. The command line and the web layer show their message as it is."""


class InkseekError(Exception):
    status = 500
    type = "internal_error"
    retry_after: int | None = None  # seconds, where trying again may help


class BadInput(InkseekError):
    status = 400
    type = "bad_request"


class OverBudget(BadInput):
    type = "over_budget"


class Unauthorized(InkseekError):
    status = 401
    type = "unauthorized"


class Forbidden(InkseekError):
    status = 403
    type = "forbidden"


class NotFound(InkseekError):
    status = 404
    type = "not_found"


class Conflict(InkseekError):
    status = 409
    type = "conflict"


class TooLarge(InkseekError):
    status = 413
    type = "too_large"


class RateLimited(InkseekError):
    status = 429
    type = "rate_limited"

    def __init__(self, message: str, retry_after: int = 1) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Unavailable(InkseekError):
    status = 503
    type = "unavailable"
    retry_after: int | None = 1


class IndexNotReady(Unavailable):
    """The index is missing, and the indexer has yet to build it."""

    type = "index_not_ready"


class IndexDamaged(IndexNotReady):
    """The index is there but cannot be trusted, so it answers nothing until the indexer has rebuilt it."""


class StorageFull(Unavailable):
    """A disk or Redis takes no more. Whatever goes on through an outage goes on through this too."""

    status = 507
    type = "storage_full"
    retry_after = None
