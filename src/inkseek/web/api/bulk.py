"""Many writes in one request, as NDJSON: a line for each action, and after most a line with its document."""

from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Iterator
from time import perf_counter
from typing import Literal

import msgspec
from msgspec import Struct, field

from inkseek import limits
from inkseek.collections.actions import Action, Outcome
from inkseek.errors import BadInput, InkseekError, TooLarge
from inkseek.store.database import batched
from inkseek.web.api.calls import Call
from inkseek.web.api.documents import STATUSES, WAIT_SECONDS, WriteParameters, update_action
from inkseek.web.api.operations import operation
from inkseek.web.api.replies import Cause
from inkseek.web.api.requests import read_object

Verb = Literal["index", "create", "update", "delete"]

TRANSACTION_ACTIONS = 5000


class Target(Struct, forbid_unknown_fields=True, gc=False):
    index: str | None = field(name="_index", default=None)
    id: str | int | None = field(name="_id", default=None)
    type: str | None = field(name="_type", default=None)  # older clients send one; a collection has no types
    retry_on_conflict: int = 0  # writes take turns, so none conflicts


class Item(Struct, omit_defaults=True, gc=False):
    index: str = field(name="_index")
    id: str | None = field(name="_id")
    status: int
    result: str | None = None
    error: Cause | None = None


class Bulked(Struct):
    took: int
    errors: bool
    items: list[dict[Verb, Item]]


class Step(Struct):
    verb: Verb
    name: str
    action: Action
    outcome: Outcome | None = None


read_header = msgspec.json.Decoder(dict[Verb, Target]).decode


@operation("POST PUT", "/_bulk", "/<collection>/_bulk", body=bytes, writes=True)
def bulk(call: Call, parameters: WriteParameters) -> Bulked:
    """Index, create, update and delete documents. Each action has its own result."""
    started = perf_counter()
    steps = list(_read_steps(call.body(), call.name))
    if not steps:
        raise BadInput("The body holds no actions")
    by_collection: defaultdict[str, list[Step]] = defaultdict(list)
    for step in steps:
        if step.outcome is None:
            by_collection[step.name].append(step)
    changed = [name for name, own in by_collection.items() if _write(call, name, own)]
    for name in changed if parameters.waits else ():
        call.inkseek.collection(name).wait(WAIT_SECONDS)
    items = [{step.verb: _item(step.name, step.outcome)} for step in steps if step.outcome]
    errors = any(item.error for each in items for item in each.values())
    return Bulked(round((perf_counter() - started) * 1000), errors, items)


def _read_steps(body: bytes, default_name: str) -> Iterator[Step]:
    """A broken action line refuses the whole request, since the lines after it cannot be told apart."""
    lines = (
        (number, line)
        for number, line in enumerate(body.removeprefix(BOM_UTF8).split(b"\n"), 1)
        if line.strip()
    )
    for count, (number, line) in enumerate(lines):
        if count == limits.BULK_ACTIONS:
            raise TooLarge(f"One request takes at most {limits.BULK_ACTIONS:,} actions")
        try:
            [(verb, target)] = read_header(line).items()
        except (ValueError, RecursionError) as error:
            raise BadInput(
                f'Line {number} is not an action such as {{"index": {{"_id": "1"}}}}: {error}'
            ) from None
        id = None if target.id is None else str(target.id)
        if not (name := target.index or default_name):
            raise BadInput(f"Line {number} needs an _index, since the address names no collection")
        if id is None and verb in ("update", "delete"):
            raise BadInput(f"Line {number} needs an _id to {verb}")
        step = Step(verb, name, Action(verb, id))
        if verb != "delete":
            number, line = next(lines, (number, b""))
            if not line:
                raise BadInput(f"Line {number} needs a document on the line after it")
            try:
                source = read_object(line, f"Line {number}")
                step.action = update_action(id, source) if verb == "update" else Action(verb, id, source)
            except BadInput as error:
                step.outcome = Outcome(id, error)
        yield step


def _write(call: Call, name: str, steps: list[Step]) -> bool:
    """Give each step its outcome, and say whether any changed the collection."""
    changed = False
    for batch in batched(steps, TRANSACTION_ACTIONS):
        try:
            outcomes = call.writer(name).write([step.action for step in batch])
        except InkseekError as error:
            outcomes = [Outcome(step.action.id, error) for step in batch]
        for step, outcome in zip(batch, outcomes, strict=True):
            step.outcome = outcome
            changed |= not isinstance(outcome.result, InkseekError)
    return changed


def _item(name: str, outcome: Outcome) -> Item:
    result = outcome.result
    if isinstance(result, InkseekError):
        return Item(name, outcome.id, result.status, error=Cause(result.type, str(result)))
    return Item(name, outcome.id, STATUSES[result], result)
