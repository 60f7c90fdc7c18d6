"""Reads `function_score`: scores that are random, or that depend on a field's number."""

from secrets import randbits
from typing import Annotated, Any, Literal
from zlib import crc32

from msgspec import Meta, Struct

from inkseek.errors import BadInput
from inkseek.schema.definition import Definition
from inkseek.search.columns import value_column
from inkseek.search.exact.options import Factor, Strict, read
from inkseek.search.field_factor import FieldFactor, Mode, Modifier
from inkseek.search.fields import find_field
from inkseek.search.filters import between, exists
from inkseek.search.query import NOTHING, Query, any_of, none_of

GREATEST_BOOST = 1e30  # scores are 32-bit floats, and must stay finite


class _RandomScore(Strict, kw_only=True):
    seed: int | str | None = None
    field: Literal["_seq_no", "_id"] = "_id"


class _FieldValueFactor(Strict, kw_only=True):
    field: str
    factor: Annotated[float, Meta(ge=1e-12, le=1e9)] = 1.0
    modifier: Modifier = "none"
    missing: Annotated[float, Meta(ge=-1e18, le=1e18)] | None = None


class _Function(Strict, kw_only=True):
    random_score: _RandomScore | None = None
    field_value_factor: _FieldValueFactor | None = None
    weight: Factor | None = None


class _FunctionScore(_Function, kw_only=True):
    query: Any = None
    functions: tuple[_Function, ...] = ()
    boost_mode: Mode = "multiply"
    score_mode: Literal["multiply", "sum", "first", "max", "min"] = "multiply"  # alike for one function
    max_boost: Annotated[float, Meta(ge=0)] = GREATEST_BOOST


class Scoring(Struct, frozen=True):
    seed: int | None = None
    factor: FieldFactor | None = None
    unscorable: Query = NOTHING  # the documents that the factor has no score for
    refusal: str = ""  # to give if one of those matches
    is_repeatable: bool = True


def split_scoring(definition: Definition, given: Any) -> tuple[Any, Scoring]:
    """A query without the `function_score` around it, and what that asks for."""
    if not isinstance(given, dict) or list(given) != ["function_score"]:
        return given, Scoring()
    options = read("function_score", given["function_score"], _FunctionScore)
    functions = [
        (function, each.weight)
        for each in (options, *options.functions)
        for function in (each.random_score, each.field_value_factor)
        if function or (each.weight is not None and function is each.field_value_factor)
    ]
    if not functions:
        return options.query, Scoring()
    (function, weight), *others = functions
    if others or not function:
        raise BadInput(
            "`function_score` takes one `random_score`, or one `field_value_factor` and its `weight`."
        )
    if isinstance(function, _FieldValueFactor):
        return options.query, _by_field(definition, function, 1 if weight is None else weight, options)
    if options.boost_mode not in ("multiply", "replace") or options.max_boost < 1:
        raise BadInput("`random_score` takes no `max_boost`, and the `boost_mode` multiply or replace.")
    seed = function.seed
    if seed is None:
        return options.query, Scoring(randbits(31), is_repeatable=False)
    return options.query, Scoring(crc32(str(seed).encode()) >> 1)


def _by_field(
    definition: Definition, function: _FieldValueFactor, weight: float, options: _FunctionScore
) -> Scoring:
    name, missing = function.field, function.missing
    field = find_field(definition, name)
    if field and field.type not in ("long", "double"):
        raise BadInput(f"`field_value_factor` needs numbers, and the field {name!r} is {field.type}.")
    # A field that is not there, or is hidden, must read as one with no values.
    column = field.column if field else value_column("", "double")
    most = min(options.max_boost, GREATEST_BOOST)
    factor = FieldFactor(
        column, function.factor, function.modifier, missing, weight, options.boost_mode, most
    )
    unscorable = [between(definition, name, lt=factor.least)]
    if missing is None or missing < factor.least:
        unscorable.append(none_of([exists(definition, name) if field else NOTHING]))
    refusal = (
        f"In `field_value_factor`: every match needs a {name!r:.80} of at least {factor.least:g}, and "
        "one has none or less. Give a `missing` value, choose another `modifier`, or filter those out."
    )
    return Scoring(None, factor, any_of(unscorable), refusal)
