"""YAML, TOML and JSON, as front matter and as configuration files."""

import json
import re
import tomllib
from base64 import b64decode
from typing import Any

import yaml

from inkseek import limits
from inkseek.errors import BadInput
from inkseek.importers.files.folder import Folder
from inkseek.messages import Message

Table = dict[str, Any]

OPENING = re.compile(r"\s*(---|\+\+\+|;;;)[ \t]*\n")
CLOSING = {
    "---": re.compile(r"^(?:-{3,}|\.\.\.)[ \t]*$", re.M),
    "+++": re.compile(r"^\+\+\+[ \t]*$", re.M),
    ";;;": re.compile(r"^;;;[ \t]*$", re.M),
}
FORMATS = {"---": "yaml", "+++": "toml", ";;;": "json"}
BARE_FIELD = re.compile(r'"?[a-zA-Z_-]+"?:\s')
JSON_OPENING = re.compile(r'\s*(?=\{\s*")')


class AsTyped(yaml.CSafeLoader):
    """Leaves scalars as text, where YAML would make `no` false, `12:30` 750 and `1.10` 1.1."""


AsTyped.yaml_implicit_resolvers = {}
AsTyped.add_implicit_resolver("tag:yaml.org,2002:null", re.compile(r"(?:~|null|)$"), ["~", "n", ""])
AsTyped.add_implicit_resolver("tag:yaml.org,2002:merge", re.compile(r"<<$"), ["<"])
# Ruby and JavaScript tag some values, and old converters wrote any text beyond ASCII as !binary.
AsTyped.add_constructor(None, lambda _, node: node.value if isinstance(node, yaml.ScalarNode) else None)
for tag in ("!binary", "tag:yaml.org,2002:binary"):
    AsTyped.add_constructor(tag, lambda _, node: b64decode(str(node.value)).decode())


def split(text: str) -> tuple[Table | None, str]:
    """A file's front matter, if it has any, and its body."""
    if opening := OPENING.match(text):
        closing = CLOSING[opening[1]].search(text, opening.end())
        if closing is None:
            raise BadInput(Message("its front matter has no closing {mark} line", mark=opening[1]))
        # Blank lines stand in for the opening, so that an error's line number is the file's.
        head = "\n" * opening[0].count("\n") + text[opening.end() : closing.start()]
        if opening[1] == ";;;" and not head.lstrip().startswith("{"):
            head = "{" + head + "}"
        return parse(head, FORMATS[opening[1]]), text[closing.end() :].lstrip("\n")
    if opening := JSON_OPENING.match(text):
        try:
            table, end = json.JSONDecoder().raw_decode(text, opening.end())
        except ValueError as error:
            raise BadInput(_invalid("json", error)) from None
        return table, text[end:].lstrip("\n")
    return None, text


def split_leniently(text: str) -> tuple[Table | None, str]:
    """As Hexo reads it: the opening line is optional, and tabs may indent."""
    if (
        not OPENING.match(text)
        and (closing := re.search(r"^(---|;;;)", text, re.M))
        and BARE_FIELD.match(text)
    ):
        text = f"{closing[1]}\n{text}"
    head, closing_line, body = text.partition("\n---")
    if closing_line and text.startswith("---"):
        text = re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), head) + closing_line + body
    return split(text)


def parse(text: str, form: str) -> Table:
    if not isinstance(value := parse_any(text, form), dict | None):
        raise BadInput(Message("its {form} is not a set of names and values", form=form.upper()))
    return value or {}


def parse_any(text: str, form: str) -> Any:
    try:
        return {"toml": tomllib.loads, "json": json.loads}.get(form, _yaml)(text)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise BadInput(
            Message("invalid YAML at line {line}: {error}", line=line, error=error.problem)
        ) from None
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        raise BadInput(_invalid(form, error)) from None


def _invalid(form: str, error: Exception) -> Message:
    return Message("invalid {form}: {error}", form=form.upper(), error=str(error))


def read_config(folder: Folder, *names: str) -> Table:
    """The first of these files that exists."""
    if not (name := folder.first(*names)):
        return {}
    try:
        return parse(folder.read(name), name.rpartition(".")[2])
    except BadInput as error:
        raise BadInput(Message("Cannot read {name}: {error}", name=name, error=error)) from None


def _yaml(text: str) -> Any:
    # The C loader has no depth limit of its own, and the number of aliases bounds what merges can cost.
    depth = aliases = 0
    for event in yaml.parse(text, AsTyped):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        aliases += isinstance(event, yaml.AliasEvent)
        if depth > limits.JSON_DEPTH or aliases > limits.JSON_DEPTH:
            raise BadInput(Message("its YAML has more than {most} levels or aliases", most=limits.JSON_DEPTH))
    return yaml.load(text, AsTyped)
