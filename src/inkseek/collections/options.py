"""What a user may ask of a collection: changes to its settings, and the types of some fields."""

from collections.abc import Iterable, Mapping
from math import isfinite
from typing import Any

import msgspec
from msgspec import Struct

from inkseek import limits
from inkseek.errors import BadInput
from inkseek.extras import require_semantic
from inkseek.messages import Message
from inkseek.schema.definition import CollectionSettings, FieldType
from inkseek.schema.index_settings import without_index_settings
from inkseek.schema.mappings import read_mappings
from inkseek.schema.paths import covers

TEXTS = ("text", "keyword")
NUMBERS = ("long", "double")


class CollectionOptions(Struct, frozen=True):
    settings: dict[str, Any] = {}  # only those that change
    mappings: dict[str, FieldType] = {}
    # Of a collection that is being copied. Its documents, in another order, could suggest other types.
    inferred: dict[str, FieldType] = {}

    def check_fields(
        self, fields: Mapping[str, FieldType], *, complete: bool, unindexed: Iterable[str] = ()
    ) -> None:
        """`complete` says that there are documents, so a field that none has is a mistake."""
        settings = changed_settings(CollectionSettings(), self.settings)
        unknown = []
        for setting, field, kinds in named_fields(settings):
            if field not in fields:
                if setting != "field_weights" or not any(path.startswith(f"{field}.") for path in fields):
                    unknown.append((setting, field))
            elif fields[field] not in kinds:
                raise _wrong_type(setting, field, fields[field], kinds)
        for setting, patterns in (("returned", settings.returned or ()), ("hidden", settings.hidden)):
            for pattern in patterns:
                if not any(covers([pattern], field) for field in (*fields, *unindexed)):
                    unknown.append((setting, pattern))
        if unknown and complete and not self.inferred:
            raise unknown_field(*unknown[0], fields)


def unknown_field(setting: str, field: str, fields: Iterable[str]) -> BadInput:
    return BadInput(
        Message(
            "{setting} names {field!r}, which no document has. They have: {fields}",
            setting=setting,
            field=field[:200],
            fields=", ".join(fields),
        )
    )


def _wrong_type(setting: str, field: str, type: str, kinds: tuple[str, ...]) -> BadInput:
    values = {"setting": setting, "field": field, "type": type}
    if kinds == NUMBERS:
        return BadInput(Message("{setting} needs numbers, and the field {field!r} is {type}", **values))
    return BadInput(Message("{setting} needs text, and the field {field!r} is {type}", **values))


def read_options(body: Mapping[str, Any], *, may_be_copy: bool = False) -> CollectionOptions:
    """Read `{"public": true, "suggest": ["name"], "mappings": {...}}`. `settings` may wrap them."""
    settings = dict(body)
    given_mappings = settings.pop("mappings", {})
    inferred = read_mappings(settings.pop("inferred", {})) if may_be_copy else {}
    if isinstance(settings.get("settings"), dict):
        settings |= settings.pop("settings")
    settings = without_index_settings(settings)
    mappings = read_mappings(given_mappings)
    for name in ("suggest", "hidden"):
        if isinstance(settings.get(name), str):
            settings[name] = [settings[name]]
    if settings.get("distinct") == "":
        settings["distinct"] = None
    if changed_settings(CollectionSettings(), settings).semantic and not inferred:
        require_semantic()
    return CollectionOptions(settings, mappings, inferred)


def changed_settings(old: CollectionSettings, changes: Mapping[str, Any]) -> CollectionSettings:
    """A setting changed to None goes back to its default."""
    names = CollectionSettings.__struct_fields__
    for name in changes.keys() - names:
        raise BadInput(f"[{name}] is not a setting of a collection. They are: {', '.join(names)}")
    merged = msgspec.structs.asdict(old) | dict(changes)
    try:
        new = msgspec.convert({k: v for k, v in merged.items() if v is not None}, CollectionSettings)
    except msgspec.ValidationError as error:
        raise BadInput(f"Wrong setting: {error}") from None
    if (
        max(len(new.suggest), len(new.field_weights), len(new.returned or ()), len(new.hidden))
        > limits.FIELD_COUNT
    ):
        raise BadInput(Message("A setting names at most {most} fields", most=limits.FIELD_COUNT))
    for field, weight in new.field_weights.items():
        if not (isfinite(weight) and 0 <= weight <= 1000):
            raise BadInput(
                Message(
                    "field_weights gives {field!r} the weight {weight}. Use 0 to 1000.",
                    field=field,
                    weight=weight,
                )
            )
    if not 0 <= new.popularity <= 1:
        raise BadInput(Message("popularity is {value}. Use 0 to 1.", value=new.popularity))
    for setting, field, _ in named_fields(new):
        if setting in ("suggest", "pinyin", "distinct") and covers(new.hidden, field):
            message = Message(
                "{field!r} cannot be hidden, since {setting} shows it.", field=field, setting=setting
            )
            raise BadInput(message)
    for rule in new.synonyms:
        _check_synonyms(rule)
    return msgspec.structs.replace(new, suggest=tuple(dict.fromkeys(new.suggest)))


def named_fields(settings: CollectionSettings) -> list[tuple[str, str, tuple[str, ...]]]:
    """Each setting that names a field, with the field and the types that it needs."""
    named: list[tuple[str, str | None, tuple[str, ...]]] = [
        *(("suggest", field, TEXTS + NUMBERS + ("date",)) for field in settings.suggest),
        *(("field_weights", field, TEXTS) for field in settings.field_weights if field != "*"),
        ("weight", settings.weight, NUMBERS),
        ("pinyin", settings.pinyin, TEXTS),
        ("distinct", settings.distinct, TEXTS + NUMBERS + ("date", "boolean")),
    ]
    return [(setting, field, kinds) for setting, field, kinds in named if field is not None]


def _check_synonyms(rule: str) -> None:
    sides = [side.replace("，", ",").split(",") for side in rule.split("=>")]
    words = [word.strip() for side in sides for word in side]
    if len(sides) > 2 or len(words) < 2 or not all(words) or len(rule) > limits.QUERY_CHARS:
        raise BadInput(
            Message(
                "Write the synonyms {rule!r} as 'film, movie' (both ways) or 'sf => science fiction'",
                rule=rule[:80],
            )
        )
