"""Failures that a user can act on. The command line and the web layer show their message as it is."""


class InkseekError(Exception):
    status = 500
    type = "internal_error"


class BadInput(InkseekError):
    status = 400
    type = "bad_request"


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


class Unavailable(InkseekError):
    status = 503
    type = "unavailable"


class IndexNotReady(Unavailable):
    """The index is missing, and the indexer has yet to build it."""

    type = "index_not_ready"


class StorageFull(InkseekError):
    status = 507
    type = "storage_full"
