"""The parts of the application that importing and exporting use, since they may not import `app`."""

from collections.abc import Iterable, Mapping
from typing import Any, Protocol

from inkseek.articles.redirects import Redirects
from inkseek.articles.repository import Articles
from inkseek.articles.site import Site
from inkseek.collections import Collections
from inkseek.collections.loading import Record
from inkseek.media import Media
from inkseek.settings import Settings
from inkseek.store import Store


class LoadableCollection(Protocol):
    def options(self) -> dict[str, Any]: ...
    def load(self, records: Iterable[Record], *, options: Mapping[str, Any] | None = None) -> int: ...


class AppProtocol(Protocol):
    @property
    def settings(self) -> Settings: ...
    @property
    def store(self) -> Store: ...
    @property
    def site(self) -> Site: ...
    @property
    def articles(self) -> Articles: ...
    @property
    def redirects(self) -> Redirects: ...
    @property
    def media(self) -> Media: ...
    @property
    def collections(self) -> Collections: ...
    def collection(self, name: str) -> LoadableCollection: ...
