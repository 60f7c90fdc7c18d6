"""How this node runs: `inkseek.toml` in the data folder, overridden by `INKSEEK_<NAME>`."""

import os
import re
import tomllib
from difflib import get_close_matches
from ipaddress import ip_network
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from inkseek.errors import BadInput
from inkseek.messages import Message

Positive = Annotated[int, Meta(ge=1)]
Count = Annotated[int, Meta(ge=0)]

DEFAULT_MODEL = "ibm-granite/granite-embedding-97m-multilingual-r2"

BASE_URL = re.compile(r"https?://([\w.-]+|\[[0-9a-fA-F:]+\])(:\d{1,5})?(/[^\s?#\\]*)?")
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
    search_replicas: Count | None = None  # None is one, where there is a second node

    embedding_model: Annotated[str, Meta(min_length=1)] = DEFAULT_MODEL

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
                raise ValueError(f"It must start with {' or '.join(prefixes)}")
        for proxy in self.trusted_proxies:
            try:
                ip_network(proxy, strict=False)
            except ValueError:
                raise ValueError(f"It holds {proxy!r}, which is no address or network") from None

    def __repr__(self) -> str:
        return f"Settings(data={str(self.data)!r})"  # the URLs may hold passwords


NAMES = tuple(name for name in Settings.__struct_fields__ if name != "data")
VARIABLES = {f"INKSEEK_{name.upper()}": name for name in NAMES}
OPTIONS = ("data", "host", "port", "workers")  # which one might look for among the settings
WRITTEN = ("inkseek.db*", "*.lock", "indexes", "indexes/**/*")  # in the data folder


def check_base_url(url: str) -> None:
    if url and not BASE_URL.fullmatch(url):
        raise BadInput(
            Message(
                "{url!r} cannot be the public address. Write it as https://example.org or "
                "https://example.org/blog, with no ? or # part.",
                url=url[:200],
            )
        )


def load_settings(data: str | os.PathLike[str] | None = None, **overrides: Any) -> Settings:
    """Read the settings of a data folder, which is created on first use."""
    _check_writable(_folder(data))
    return read_settings(data, **overrides)


def read_settings(data: str | os.PathLike[str] | None = None, **overrides: Any) -> Settings:
    """As `load_settings`, for a command that only reads the folder."""
    folder = _folder(data)
    if not os.access(folder, os.R_OK | os.X_OK):
        _check_writable(folder)
    _check_variables()
    file = folder / "inkseek.toml"
    given = {name: (value, str(file)) for name, value in _read(file).items()}
    given |= {name: (os.environ[each], each) for each, name in VARIABLES.items() if each in os.environ}
    given |= {name: (value, "the options") for name, value in overrides.items()}
    return Settings(data=folder, **{name: _checked(name, *each) for name, each in given.items()})


def _folder(data: str | os.PathLike[str] | None) -> Path:
    return Path(data or os.environ.get("INKSEEK_DATA") or "inkseek-data").expanduser().absolute()


def _checked(name: str, value: Any, source: str) -> Any:
    if name in OPTIONS:
        raise BadInput(f"Remove {name} from {source}, and give it to the command as --{name}.")
    if name not in NAMES:
        close = get_close_matches(name.lower(), NAMES, 1)
        hint = f"Did you mean {close[0]}?" if close else f"The settings are {', '.join(NAMES)}."
        raise BadInput(f"There is no setting called {name} (see {source}). {hint}")
    if name == "trusted_proxies" and isinstance(value, str):
        value = value.replace(",", " ").split()
    try:
        settings = msgspec.convert({"data": Path(), name: value}, Settings, strict=False)
        check_base_url(settings.base_url)
        return getattr(settings, name)
    except (msgspec.ValidationError, BadInput) as error:
        cause = str(error).partition(" - at `$")[0]
        raise BadInput(f"Correct {name} in {source}. {cause}") from None


def _check_variables() -> None:
    """Only near misses are refused, since Kubernetes sets INKSEEK_PORT and the like by itself."""
    for variable in os.environ.keys() - VARIABLES.keys():
        prefix, _, name = variable.lower().partition("_")
        if prefix == "inkseek" and (close := get_close_matches(name, NAMES, 1, cutoff=0.85)):
            raise BadInput(f"There is no setting called {variable}. Did you mean INKSEEK_{close[0].upper()}?")


def _check_writable(folder: Path) -> None:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(f"Cannot create {folder} ({error.strerror}). Choose another with --data.") from None
    if not os.access(folder, os.W_OK | os.X_OK):
        raise BadInput(f"Cannot write to {folder}. Make it writable, or choose another with --data.")
    for path in (path for pattern in WRITTEN for path in folder.glob(pattern)):
        if not os.access(path, os.W_OK) and path.exists():  # as a command run with sudo leaves them
            raise BadInput(f"Cannot write to {path}. Give this user all of {folder}, with chown -R.")


def _read(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(file.read_text("utf-8-sig")) if file.exists() else {}
    except (OSError, ValueError) as error:
        raise BadInput(f"Cannot read {file}: {error}") from None
