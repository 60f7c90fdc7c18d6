"""How this node runs: `inkseek.toml` in the data folder, overridden by `INKSEEK_<NAME>`."""

import os
import tomllib
from difflib import get_close_matches
from ipaddress import ip_network
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from inkseek.errors import BadInput

Positive = Annotated[int, Meta(ge=1)]
Count = Annotated[int, Meta(ge=0)]

URL_SCHEMES = {
    "base_url": ("http", "https"),
    "database_url": ("postgresql", "postgres", "postgresql+psycopg", "sqlite"),
    "search_url": ("http", "https"),
    "redis_url": ("redis", "rediss", "unix"),
}


class Settings(Struct, frozen=True, kw_only=True):
    data: Path
    base_url: str = ""
    namespace: Annotated[str, Meta(pattern=r"^[a-z0-9][a-z0-9_-]{0,39}$")] = "inkseek"

    database_url: str = ""
    redis_url: str = ""
    search_url: str = ""  # several nodes are separated by commas
    search_api_key: str = ""
    search_ca_file: str = ""
    search_shards: Positive = 1
    search_replicas: Count = 0

    cache_mb: Positive = 32
    trusted_proxies: tuple[str, ...] = ()
    metrics_token: str = ""
    logins_per_minute: Positive = 10
    costly_queries_per_minute: Positive = 6000

    shortcodes: dict[str, str] = {}  # templates for an import's custom shortcodes, by name

    def __post_init__(self) -> None:
        for name, schemes in URL_SCHEMES.items():
            prefixes = tuple(f"{scheme}://" for scheme in schemes)
            if (url := getattr(self, name)) and not url.startswith(prefixes):
                raise ValueError(f"{name} must start with {' or '.join(prefixes)}")
        for proxy in self.trusted_proxies:
            try:
                ip_network(proxy, strict=False)
            except ValueError:
                raise ValueError(f"trusted_proxies holds {proxy!r}, which is no address or network") from None

    def __repr__(self) -> str:
        return f"Settings(data={str(self.data)!r})"  # the URLs may hold passwords


NAMES = tuple(name for name in Settings.__struct_fields__ if name != "data")


def load_settings(data: str | os.PathLike[str] | None = None, **overrides: Any) -> Settings:
    """Read the settings of a data folder, which is created on first use."""
    folder = _writable_folder(Path(data or os.environ.get("INKSEEK_DATA") or "inkseek-data").absolute())
    file = folder / "inkseek.toml"
    from_environment = {
        name: os.environ[variable] for name in NAMES if (variable := f"INKSEEK_{name.upper()}") in os.environ
    }
    values = _read(file) | from_environment | overrides
    for name in values.keys() - set(NAMES):
        hint = "".join(f" Did you mean {close}?" for close in get_close_matches(name.lower(), NAMES, 1))
        raise BadInput(f"There is no setting called {name} (see {file}).{hint}")
    if isinstance(proxies := values.get("trusted_proxies"), str):
        values["trusted_proxies"] = proxies.replace(",", " ").split()
    try:
        return msgspec.convert(values | {"data": folder}, Settings, strict=False)
    except msgspec.ValidationError as error:
        raise BadInput(f"Wrong setting in {file} or an INKSEEK_ variable: {error}") from None


def _writable_folder(folder: Path) -> Path:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(f"Cannot create {folder} ({error.strerror}). Choose another with --data.") from None
    if not os.access(folder, os.W_OK):
        raise BadInput(f"Cannot write to {folder}. Make it writable, or choose another with --data.")
    return folder


def _read(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(file.read_text("utf-8-sig")) if file.exists() else {}
    except (OSError, ValueError) as error:
        raise BadInput(f"Cannot read {file}: {error}") from None
