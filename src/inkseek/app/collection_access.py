"""What one caller may see of a collection, and the one way to its search index."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from inkseek.app.work import Work
from inkseek.errors import IndexNotReady, Unauthorized, Unavailable
from inkseek.schema.definition import Definition, Source
from inkseek.schema.paths import covers, project
from inkseek.search.allowance import within_allowance
from inkseek.search.cost import Cost
from inkseek.search.engine import IndexSearcher
from inkseek.search.expressions import parse_key_filter
from inkseek.search.filters import parse_filter
from inkseek.search.hiding import WithoutHidden
from inkseek.search.query import Query
from inkseek.search.results import Results
from inkseek.search.sample import Sample

if TYPE_CHECKING:
    from inkseek.app import Inkseek

T = TypeVar("T")
Search = Callable[[IndexSearcher, Definition, list[Query]], Results]

PATIENCE_SECONDS = 2


class CollectionAccess:
    sees_everything = False  # drafts, hidden fields, and the fields that `returned` leaves out

    def __init__(
        self,
        app: "Inkseek",
        name: str,
        fixed: Sequence[str] = (),
        *,
        where: Sequence[str] = (),
        anonymous: bool = False,
        root: str = "",
    ) -> None:
        """Nothing shows outside a key's filters: `fixed` has `field:value`, and `where` has expressions.

        `root` is the site's path prefix.
        """
        self.name = name
        self._app = app
        self._fixed = fixed
        self._where = where and several(where)
        self._anonymous = anonymous
        self._root = root

    @property
    def definition(self) -> Definition:
        """With only the fields that this caller may know of. Every request is read against it."""
        return self._seen(self._whole)

    @property
    def _whole(self) -> Definition:
        """Access is checked on the very definition that is read, since a load may swap in a private one."""
        definition = self._app.collections.get(self.name)
        if self._anonymous and not definition.settings.public:
            raise Unauthorized(f"{self.name} is private: send a key as 'Authorization: Bearer KEY'")
        return definition

    def _seen(self, whole: Definition) -> Definition:
        return whole if self.sees_everything else whole.visible

    def _shown(self, whole: Definition, source: Source) -> Source:
        return project(source, whole.settings.returned, () if self.sees_everything else whole.settings.hidden)

    def _hides_weight(self, whole: Definition) -> bool:
        settings = whole.settings
        return (
            bool(settings.hidden)
            and not self.sees_everything
            and covers(settings.hidden, settings.weight or "")
        )

    def _open(self, whole: Definition) -> tuple[IndexSearcher, Definition, list[Query]]:
        """The one way to the search index. The third is the scope: the key's fixed filters, as queries."""
        index, definition = self._app.search_engine.index(whole.uid).searcher(), self._seen(whole)
        if definition is not whole:
            index = WithoutHidden(index, whole)
        return index, definition, self._scope(whole)

    def _scope(self, whole: Definition) -> list[Query]:
        fixed = [parse_filter(whole, each) for each in self._fixed]
        return fixed + [parse_key_filter(whole, each) for each in self._where]

    def _sample(self, index: IndexSearcher, definition: Definition) -> Sample:
        return self._app.samples.of(definition, index.whole if isinstance(index, WithoutHidden) else index)

    def _work(
        self, estimate: Callable[[IndexSearcher, Definition, list[Query]], Cost], search: Search
    ) -> Work[Results]:
        """The search goes on with the index that its estimate opened, and so is the one that was priced."""
        opened: list[tuple[IndexSearcher, Definition, list[Query]]] = []

        def price(index: IndexSearcher, definition: Definition, scope: list[Query]) -> Cost:
            opened.append((index, definition, scope))
            return estimate(index, definition, scope)

        def run() -> Results:
            if opened:
                with suppress(IndexNotReady):  # then it is waited for
                    return self._search_within(search, *opened.pop())
            return self._search(search)

        return Work(lambda: self._with_index(price), run)

    def _with_index(self, use: Callable[[IndexSearcher, Definition, list[Query]], T]) -> T:
        return self._when_ready(lambda whole: use(*self._open(whole)))

    def _search(self, search: Search) -> Results:
        return self._with_index(partial(self._search_within, search))

    def _search_within(
        self, search: Search, index: IndexSearcher, definition: Definition, scope: list[Query]
    ) -> Results:
        run = partial(search, index, definition, scope)
        return run() if self.sees_everything else within_allowance(run)

    def _when_ready(self, ask: Callable[[Definition], T]) -> T:
        """Wait a moment for an index that is being built."""
        definition = self._whole
        try:
            return ask(definition)
        except IndexNotReady as error:
            self._app.follower.poll()
            try:
                self._app.indexer.wait(self._whole, PATIENCE_SECONDS)
            except Unavailable:
                raise error from None
        return ask(self._whole)


def several(names: Sequence[str]) -> Sequence[str]:
    """A string passes for a sequence of strings, but is meant as one."""
    return (names,) if isinstance(names, str) else names
