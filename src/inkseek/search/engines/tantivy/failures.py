"""Turns tantivy's failures into our errors. A Rust panic would otherwise pass every `except Exception`."""

from errno import EDQUOT, ENOSPC

from inkseek.errors import BadInput, StorageFull, Unavailable
from inkseek.search.histogram import too_many_buckets


def no_room() -> StorageFull:
    return StorageFull("The disk is full, so the search index cannot be written.")


def translated(error: BaseException) -> BaseException:
    if not isinstance(error, ValueError) and type(error).__name__ != "PanicException":
        return error
    if "bucket limit" in str(error):
        return too_many_buckets()
    if "max expansions" in str(error):
        return BadInput("Too many words begin like the last of this phrase. Give more of its letters.")
    full = any(
        code in str(error) for number in (ENOSPC, EDQUOT) for code in (f"error {number})", f"code: {number},")
    )
    if full:
        return no_room()
    return Unavailable(f"The search index failed: {error}. If this lasts, run `inkseek reindex`.")


class Guard:
    has_failed = False

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if error is not None and (ours := translated(error)) is not error:
            self.has_failed |= not isinstance(ours, BadInput)
            raise ours from error
