"""A fast multilingual site, and search and autocomplete for any JSON documents."""

from os import PathLike
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from inkseek.app import Inkseek


def open(data: str | PathLike[str] | None = None, **settings: Any) -> "Inkseek":
    """Open a data folder, whether or not a server is running on it. Keywords override its settings."""
    # Imported late, so that `inkseek --help` and every other `import inkseek.x` pay nothing for them.
    from inkseek.app import Inkseek
    from inkseek.settings import load_settings

    return Inkseek(load_settings(data, **settings))
