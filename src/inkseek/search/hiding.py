"""An index as it looks to a caller who may not see the hidden fields."""

from collections.abc import Sequence

from msgspec.structs import replace

from inkseek.errors import IndexNotReady
from inkseek.schema.definition import Definition
from inkseek.schema.paths import project
from inkseek.search.engine import Found, IndexSearcher, Plan
from inkseek.search.query import Query, Term


class WithoutHidden:
    """It knows no hidden field, so no request can name one, and the documents that it finds have none."""

    def __init__(self, index: IndexSearcher, definition: Definition) -> None:
        self.whole = index
        self._hidden = definition.settings.hidden
        built = index.definition(definition)
        self._built = replace(built, settings=definition.settings).visible
        # The columns that fields share still have the words of a field that was hidden just now.
        if built.visible.fields.keys() - self._built.fields.keys():
            raise IndexNotReady("The search index is being built anew. Try again in a moment.")

    def definition(self, current: Definition) -> Definition:
        return self._built

    def search(self, plan: Plan) -> Found:
        found = self.whole.search(plan)
        for match in found.matches:
            match.source = project(match.source, None, self._hidden)
        return found

    def count(self, queries: Sequence[Query]) -> list[int]:
        return self.whole.count(queries)

    def estimate(self, queries: Sequence[Query]) -> list[int]:
        return self.whole.estimate(queries)

    def lacks(self, term: Term) -> bool:
        return self.whole.lacks(term)
