"""tantivy's schema is fixed, so an index has spare fields ("slots") of each kind for columns yet to come."""

from collections import Counter

import tantivy

from inkseek.schema.definition import Definition
from inkseek.search.columns import POPULARITY, Kind, columns
from inkseek.search.query import Column

Capacity = dict[Kind, int]

DOCUMENT = "document"  # the one stored field: [id, source] as JSON
PRESENT = "present"  # 0 in every document, so that its frequency tells how many were written
SORTABLE = (Kind.KEYWORD, Kind.LONG, Kind.DOUBLE, Kind.POINT)
SPARE = 6


def capacity_for(definition: Definition) -> Capacity:
    """It grows by half, so a collection that keeps gaining fields is seldom rebuilt."""
    needed = Counter(columns(definition).values())
    return {kind: needed[kind] + max(SPARE, needed[kind] // 2) for kind in Kind}


def fits(definition: Definition, capacity: Capacity) -> bool:
    return all(count <= capacity[kind] for kind, count in Counter(columns(definition).values()).items())


def assign(definition: Definition) -> dict[Column, str]:
    """Each column's slot. Columns are only ever appended, so each keeps the slot it was first given."""
    taken: Counter[Kind] = Counter()
    slots = {}
    for column, kind in columns(definition).items():
        slots[column] = f"{kind}{taken[kind]}"
        taken[kind] += 1
    return slots


def greatest(slot: str) -> str:
    """tantivy sorts a list by its first value, which we make the least. This twin holds the greatest."""
    return f"{slot}_greatest"


def cells(slot: str) -> str:
    """This twin of a slot of points holds the cells that they lie in. See grid.py."""
    return f"{slot}_cells"


def place(address: tantivy.DocAddress) -> tuple[int, int]:
    return address.segment_ord, address.doc


def schema_for(definition: Definition, capacity: Capacity) -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_bytes_field(DOCUMENT, stored=True)
    builder.add_integer_field(PRESENT, indexed=True)
    never_looked_up = assign(definition)[POPULARITY]
    for kind, count in capacity.items():
        for number in range(count):
            slot = f"{kind}{number}"
            _add(builder, slot, kind, indexed=slot != never_looked_up)
            if kind in SORTABLE:
                _add(builder, greatest(slot), kind, indexed=False)
            if kind == Kind.POINT:
                builder.add_integer_field(cells(slot), indexed=True)
    return builder.build()


def _add(builder: tantivy.SchemaBuilder, name: str, kind: Kind, *, indexed: bool) -> None:
    match kind:
        case Kind.TOKENS:
            builder.add_text_field(name, tokenizer_name="whitespace")
        case Kind.WORDS:
            builder.add_text_field(name, tokenizer_name="whitespace", index_option="basic")
        case Kind.KEYWORD:
            builder.add_text_field(name, fast=True, tokenizer_name="raw", index_option="basic")
        case Kind.LONG | Kind.POINT:
            builder.add_integer_field(name, indexed=indexed, fast=True)
        case Kind.DOUBLE:
            builder.add_float_field(name, indexed=indexed, fast=True)
