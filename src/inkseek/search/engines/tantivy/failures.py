"""Turns tantivy's failures into our errors. A Rust panic would otherwise pass every `except Exception`."""

from errno import EDQUOT, ENOSPC

from inkseek.errors import StorageFull, Unavailable


def no_room() -> StorageFull:
    return StorageFull("The disk is full, so the search index cannot be written.")


def translated(error: BaseException) -> BaseException:
    if not isinstance(error, ValueError) and type(error).__name__ != "PanicException":
        return error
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
            self.has_failed = True
            raise ours from error
