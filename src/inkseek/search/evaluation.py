"""Judges one stored document by a filter, where the index may lag behind the store."""

from functools import cache
from typing import Any

from inkseek.schema.definition import Definition, Source
from inkseek.search import query as tree
from inkseek.search.columns import ID, path_of
from inkseek.search.engine import Match
from inkseek.search.fields import find_field


def passes(definition: Definition, id: str, source: Source, condition: tree.Query) -> bool:
    """`condition` has only what `field:value` filters and expressions are made of."""

    @cache
    def values(column: tree.Column) -> list[Any]:
        field = find_field(definition, "_id" if column == ID else path_of(column))
        return field.values_in(Match(id, 0, source)) if field else []

    def holds(query: tree.Query) -> bool:
        match query:
            case tree.Everything() | tree.Nothing():
                return query == tree.EVERYTHING
            case tree.Term():
                return query.value in values(query.column)
            case tree.Terms():
                return not set(query.values).isdisjoint(values(query.column))
            case tree.Range():
                return any(map(query.holds, values(query.column)))
            case tree.Constant():
                return holds(query.query)
            case tree.Bool():
                required = [*query.must, *query.filter]
                minimum = query.minimum or int(bool(query.should) and not required)
                return (
                    all(map(holds, required))
                    and not any(map(holds, query.must_not))
                    and sum(map(holds, query.should)) >= minimum
                )
        raise TypeError(f"A key's filter cannot hold a {type(query).__name__}")

    return holds(condition)
