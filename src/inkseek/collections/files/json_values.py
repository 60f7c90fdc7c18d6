"""JSON Lines, an array, objects one after another, or one object that wraps a list of them."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import ijson
import msgspec

from inkseek import limits
from inkseek.collections.documents import decode
from inkseek.collections.files.options import Notify, choose_part
from inkseek.collections.files.text_file import LINE_CHARS, Progress, TextFile, too_large
from inkseek.collections.ids import id_name
from inkseek.errors import BadInput
from inkseek.schema.definition import Source
from inkseek.schema.inference import TITLE_NAMES

Found = Iterator[tuple[int, Any]]  # each with the number of the line on which it ends

ONE_A_LINE = re.compile(r"\{.*\},?\s*")
STRING = r'"(?:[^"\\\n]++|\\.)*+"'
TO_LAST_COMMA = re.compile(rf'(?:(?:[^",]++|{STRING})*+,)*+')
# No JSON, but common: Python and pandas write NaN for "no value", people leave a comma after the last item,
# and files that were joined keep a byte-order mark each.
SLIP = re.compile(r"NaN|-?Infinity|,(?=\s*+(?:[\]}]|\Z))|\ufeff")
STRING_OR_SLIP = re.compile(f"({STRING})|{SLIP.pattern}")
ENCODER = msgspec.json.Encoder(decimal_format="number")
TOO_DEEP = f"nested more than {limits.JSON_DEPTH} levels deep"
ACTION_OPTIONS = {"routing", "pipeline", "version_type", "retry_on_conflict", "require_alias"}
WRAPPER_DEPTH = 3  # as in {"data": {"search": {"hits": [...]}}}


def read_json(file: TextFile, part: str | None, progress: Progress | None, notify: Notify) -> Found:
    is_lines, is_array = _is_json_lines(file.head_lines()), file.head.lstrip().startswith("[")
    if part and (is_lines or is_array):
        raise BadInput("The file is a plain list of documents, so leave out --part.")
    if is_lines or not file.head.strip():
        return _without_envelopes(_read_lines(file, progress))
    if is_array:
        prefix = "item"
    elif (path := _wrapped_list(file, part, notify)) is not None:
        notify(f"The documents are those of the list {path!r}.")
        prefix = f"{path}.item"
    else:
        prefix = ""
    return _without_envelopes(_documents(file.chunks(progress), prefix))


def _is_json_lines(lines: list[str]) -> bool:
    """Either of the first two lines may be the bad one. Laid-out JSON indents its inner objects."""
    if len(lines) < 2 or not lines[0].lstrip().startswith("{") or lines[0].rstrip().endswith("["):
        return False
    return any(map(ONE_A_LINE.fullmatch, lines[:2]))


def _read_lines(file: TextFile, progress: Progress | None) -> Found:
    for number, line in enumerate(file.lines(progress), 1):
        try:
            source = decode(line)
        except RecursionError:
            raise _broken(number, TOO_DEEP) from None
        except ValueError:
            if text := line.strip("\ufeff \t\n"):
                yield from _documents([text], "", number)
        else:
            yield number, source


def _documents(chunks: Iterable[str], prefix: str, first_line: int = 1) -> Found:
    for line, value in _parse(chunks, ijson.items_coro, prefix, first_line=first_line):
        if prefix and isinstance(value, str):
            yield line, {"text": value}
        elif isinstance(value, dict):
            yield line, _with_floats(line, value)
        else:
            raise BadInput(f"Line {line}: a document is a JSON object, in braces")


def _with_floats(line: int, value: Source) -> Source:
    """ijson gives decimals. Asked for floats, it would refuse whole numbers past 64 bits."""
    try:
        return decode(ENCODER.encode(value))
    except RecursionError:
        raise _broken(line, TOO_DEEP) from None
    except ValueError:
        raise _broken(line, "a number is too large") from None


def _wrapped_list(file: TextFile, part: str | None, notify: Notify) -> str | None:
    """A file that is just `{"total": 2, "movies": [{...}, {...}]}` means the films. Gives the list's path."""
    keys: list[str] = []
    lists: dict[str, str] = {}  # path -> how its first item starts
    opened, depth, lists_open, size = None, 0, 0, 0
    for _, (path, event, value) in _parse(file.chunks(), ijson.parse_coro):
        if not depth and keys:
            return None  # a second document
        if opened is not None:
            lists[opened], opened = event, None
        if event in ("start_map", "start_array"):
            depth += 1
            if event == "start_array":
                opened = path if not lists_open and depth <= WRAPPER_DEPTH + 1 else None
                lists_open += 1
        elif event in ("end_map", "end_array"):
            depth -= 1
            lists_open -= event == "end_array"
        elif event == "map_key" and depth == 1:
            keys.append(value)
        size += len(value) if type(value) is str else 1
    starts = ("start_map", "string") if len(keys) == 1 or part else ("start_map",)
    names = [path for path, start in lists.items() if start in starts]
    is_document = id_name(keys) or any(key.lower() in TITLE_NAMES for key in keys)
    if part is None and (not names or (is_document and size < limits.DOCUMENT_BYTES)):
        if names:
            notify(
                f"The whole file is one document. --part {names[0]} takes the documents of that list instead."
            )
        elif not is_document:
            notify(
                "The whole file is one document. For many, save them as a list of objects, "
                "as pandas does with orient='records'."
            )
        return None
    return choose_part(names, part, "lists") if part != "" else None


def _without_envelopes(found: Found) -> Iterator[tuple[int, Source]]:
    """Elasticsearch puts an id beside its document: in a hit, or on the line before in a bulk file."""
    action: Source = {}
    for line, source in found:
        if "_source" in source and "_id" in source and isinstance(source["_source"], dict):
            yield line, {"_id": source["_id"]} | source["_source"]
        elif len(source) == 1 and _is_action(inner := source.get("index", source.get("create"))):
            action = inner
        elif len(source) == 1 and _is_action(other := source.get("delete", source.get("update"))) and other:
            raise BadInput(f"Line {line} deletes or updates a document. Send such a file to the _bulk API.")
        else:
            yield line, {"_id": action["_id"]} | source if "_id" in action else source
            action = {}


def _is_action(value: Any) -> bool:
    return isinstance(value, dict) and all(key.startswith("_") or key in ACTION_OPTIONS for key in value)


def _parse(chunks: Iterable[str], parser: Callable[..., Any], *arguments: str, first_line: int = 1) -> Found:
    """Feeds one of ijson's parsers line by line, since it counts no lines itself."""
    results, line, unanswered = ijson.sendable_list(), first_line, 0
    target = parser(results, *arguments, multiple_values=True)
    try:
        for text in _without_slips(chunks):
            for piece in text.encode().splitlines(keepends=True):
                target.send(piece)
                unanswered = 0 if results else unanswered + len(piece)
                if unanswered > LINE_CHARS:
                    raise too_large(line)
                for result in results:
                    yield line, result
                results.clear()
                line += piece.endswith(b"\n")
        target.close()
    except (ijson.JSONError, ValueError) as error:
        raise _broken(line, str(error).splitlines()[0].rpartition("error: ")[2].rstrip(".")) from None
    yield from ((line, result) for result in results)


def _without_slips(chunks: Iterable[str]) -> Iterator[str]:
    rest = ""
    for chunk in chunks:
        text = rest + chunk
        # Cut before a comma, so that no string and no slip is split.
        whole = TO_LAST_COMMA.match(text)
        cut = len(text) if len(text) > LINE_CHARS or not whole else max(whole.end() - 1, 0)
        yield _mended(text[:cut])
        rest = text[cut:]
    yield _mended(rest)


def _mended(text: str) -> str:
    if not SLIP.search(text):
        return text
    return STRING_OR_SLIP.sub(lambda found: found[1] or ("null" if len(found[0]) > 1 else ""), text)


def _broken(line: int, reason: str) -> BadInput:
    return BadInput(f"Line {line} is not valid JSON: {reason}")
