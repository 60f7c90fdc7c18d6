"""Fields as a request names them, and their values on the way into a query and out of it."""

from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from inkseek import limits
from inkseek.errors import BadInput
from inkseek.messages import Message
from inkseek.schema.coercion import COERCE, coerce_all
from inkseek.schema.completions import completion_key, valid_completions
from inkseek.schema.definition import Definition, FieldType
from inkseek.schema.paths import Scalar, base_path, values
from inkseek.search.columns import ID, value_column
from inkseek.search.engine import IndexSearcher, Match
from inkseek.search.query import Column, Value
from inkseek.search.row_builder import WHOLE_CHARS

LONGEST_BOUND = 256
EXPECTED = {
    "long": Message("a number"),
    "double": Message("a number"),
    "date": Message("a date"),
    "boolean": Message("true or false"),
}


class Field(Struct, frozen=True):
    name: str  # as the request has it
    path: str
    type: FieldType
    column: Column  # of its whole values
    analysed: bool = False  # a text field named without `.keyword`

    def value(self, given: Scalar) -> Value:
        if self.type == "geo_point":
            raise self.refusal_of_points("compared")
        try:
            value: Value = COERCE[self.type](given)
        except (ValueError, OverflowError):
            raise self.refusal(given) from None
        return int(value) if self.type == "boolean" else value

    def bound(self, given: Scalar) -> Value:
        """The value as an end of a range."""
        longest = limits.ID_CHARS if self.column == ID else LONGEST_BOUND  # a scroll resumes after any id
        if isinstance(value := self.value(given), str) and len(value) > longest:
            raise BadInput(f"A bound on {self.name!r} can have at most {longest} characters.")
        return value

    def refusal(self, given: object) -> BadInput:
        return BadInput(
            Message(
                "The field {name!r} takes {expected}, not {given!r:.80}.",
                name=self.name,
                expected=EXPECTED[self.type],
                given=given,
            )
        )

    def refusal_of_points(self, verb: str) -> BadInput:
        return BadInput(f"The field {self.name!r} holds points, which cannot be {verb}. Use their distance.")

    def values_in(self, match: Match) -> list[Any]:
        """What the column holds for this document."""
        if self.column == ID:
            return [match.id]
        if self.type == "completion":
            return [completion_key(text) for text, _ in valid_completions(match.source, self.path)]
        found = coerce_all(self.type, values(match.source, self.path))
        if longest := WHOLE_CHARS.get(self.type):
            return [value for value in found if len(value) <= longest]
        return list(map(int, found)) if self.type == "boolean" else found


def find_field(definition: Definition, name: str) -> Field | None:
    if name == "_id":
        return Field(name, name, "keyword", ID)
    if type := definition.fields.get(name):
        return Field(name, name, type, value_column(name, type), analysed=type == "text")
    path = base_path(name)
    if (type := definition.fields.get(path)) in ("text", "keyword"):
        return Field(name, path, type, value_column(path, type))
    return None


def as_indexed(definition: Definition, index: IndexSearcher) -> Definition:
    """While an index is rebuilt for a field's new type, the live one still has the old."""
    built = index.definition(definition).fields
    return definition if built == definition.fields else replace(definition, fields=definition.fields | built)
