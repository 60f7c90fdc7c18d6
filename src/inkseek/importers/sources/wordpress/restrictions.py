"""Signs that a membership or paywall plugin kept a post from some readers.

There are too many plugins to list. So any field, term or block whose name speaks of restriction is a sign,
and the tables here only cover the common plugins whose names or values would be misread.
"""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

from inkseek.importers.sources.wordpress.blocks import delimiters
from inkseek.importers.sources.wordpress.wxr import WxrNode, php_values
from inkseek.messages import Message

WORDS = re.compile(
    r"(?<![a-z])(?:(?<!team.)members?|member(?:ships?|s?only|lock|press|ful)|private|protect(?:ed|ion)?|"
    r"restrict(?:ed|ions?)?|secret|password|log(?:ged)?[-_]?in|vip|premium|pay(?:wall(?:ed)?|show)?|paid|"
    r"access|subscribers?|subscription|gated|locked|(?:social)?locker|patreon|"
    r"erphpdown|s2if|s2member|wpmem|swpm|pmpro|mepr|wlm|ppwp|passster)(?![a-z])"
)
HIDES = re.compile(r"(?<![a-z])(?:(?:ri)?hide(?:content)?|hidden|reply)(?![a-z])")
# Shortcodes' names are often words run together. `student` is LearnDash's, and `cv` is "comment to view".
RUN_TOGETHER = re.compile(
    r"(?<!re)(?<!team)(?<!team.)member|(?<!b)log(?:ged)?in|^vip|(?<!b)lock(?:er|ed)|pay(?:view|read|content)?$|"
    r"(?:eyes|admins?|users?|authors?|editors?|commenters?|subscribers?|staff).?only|"
    r"^hide|hide$|2v(?:iew)?$|^(?:student|cv)$|可[见見]|隐藏|隱藏|付[费費]|会员|會員|登[录錄陆]|密[码碼]"
)
KEYS = {"key", "pwd", "passwords"}  # arguments that hold what unlocks a text
ROLES = re.compile(r"(?<![a-z])(?:roles?|capabilit(?:y|ies))(?![a-z])")
VISIBILITY = re.compile(r"visibility|audience|display.?conditions?")
# A plugin's other settings, such as what it says to those whom it turns away, are on unrestricted posts too.
WORDING = re.compile(r"message|redirect|error|excerpt|label|title|text|colou?r|(?<![a-z])url")
SCREENS = re.compile(r"mobile|tablet|desktop|viewport|screen|responsive")
OPEN_VALUES = {
    *("", "0", "false", "no", "off", "none", "null", "default", "inherit", "disabled", "unrestricted"),
    *("all", "public", "everybody", "everyone", "anyone", "free", "open", "visible", "always"),
}
COMMENT = re.compile(r"<!--(?!\s*/?wp:)([^<>]{1,40})-->")

Values = dict[str, str]
# By the start of a field's name; the first that fits decides.
KNOWN_FIELDS: dict[str, Callable[[Values], bool]] = {
    # Ultimate Member: 0 is everyone, and 1 is those who are not logged in.
    "um_content_restriction": lambda values: (
        _is_set(values.get("_um_custom_access_settings"))
        and values.get("_um_accessible", "0") not in ("0", "1")
    ),
    "_issuem_leaky_paywall_visibility": lambda values: _is_set(values.get("visibility_type")),
    "posts_zibpay": lambda values: values.get("pay_type") == "1",  # the other types sell downloads
    "rcp_user_level": lambda values: any(map(_is_set, values.values())),  # Restrict Content Pro
    "groups-": lambda values: any(map(_is_set, values.values())),
    "start_see": lambda values: any(map(_is_set, values.values())),  # Erphpdown
    "pms-content-restrict-type": lambda _values: False,  # Paid Member Subscriptions: how, not whether
    "wppb-content-restrict-type": lambda _values: False,  # Profile Builder: likewise
    "_wc_memberships_": lambda _values: False,  # see RULES_ELSEWHERE
    "_mepr_": lambda _values: False,
}
# These keep their rules outside the posts. A post with their fields may have been restricted or not.
RULES_ELSEWHERE = {"_wc_memberships_": "WooCommerce Memberships", "_mepr_": "MemberPress"}


class RestrictedPosts:
    def __init__(self) -> None:
        self._terms: dict[tuple[str, str], str] = {}  # a restricted term's taxonomy and slug -> the sign
        self._parent_terms: dict[tuple[str, str], tuple[str, str]] = {}
        self._pages: dict[str, str] = {}  # a restricted page's id -> the sign
        self._parents: dict[str, str] = {}
        self._rules: set[tuple[str, str]] = set()  # MemberPress's: a type, and what it names

    def survey(self, node: WxrNode) -> None:
        """Notes what restricts other posts than itself."""
        if node.name in ("category", "tag", "term"):
            taxonomy = node["term_taxonomy"] or {"tag": "post_tag"}.get(node.name, node.name)
            term = taxonomy, unquote(node["category_nicename"] or node["tag_slug"] or node["term_slug"])
            if parent := node["category_parent"] or node["term_parent"]:
                self._parent_terms[term] = taxonomy, unquote(parent)
            if sign := _in_fields(node):
                self._terms[term] = sign
        elif node["post_type"] == "page":
            self._parents[node["post_id"]] = node["post_parent"]
            if sign := _in_fields(node):
                self._pages[node["post_id"]] = sign
        elif node["post_type"] == "memberpressrule" and node["status"] == "publish":
            self._rules.add((node.first_meta("_mepr_rules_type"), node.first_meta("_mepr_rules_content")))

    def reason(self, item: WxrNode, content: str) -> Message | None:
        """Why the post may not have been for everyone, if so."""
        if sign := next(filter(None, self._signs(item, content)), None):
            return Message("{sign} suggests that it was not for everyone", sign=sign)
        if item.first_meta("_wc_memberships_force_public") != "yes":
            for key, _ in item.fields():
                for start, plugin in RULES_ELSEWHERE.items():
                    if key.startswith(start) and not (start == "_mepr_" and self._rules):
                        return Message(
                            "{plugin} may have restricted it, by rules that the export lacks", plugin=plugin
                        )
        return None

    def _signs(self, item: WxrNode, content: str) -> Iterator[str]:
        yield _in_fields(item)
        yield _in_content(content)
        ancestors = _lineage(item["post_parent"], self._parents)
        yield from (self._pages.get(id, "") for id in ancestors)
        for taxonomy, slug, _ in item.terms():
            yield from (self._terms.get(term, "") for term in _lineage((taxonomy, slug), self._parent_terms))
            if _speaks_of_restriction(taxonomy) and _is_set(slug):
                yield f"{taxonomy}: {slug}"
        yield from (
            f"MemberPress: {kind}" for kind, what in self._rules if _covers(kind, what, item, ancestors)
        )


def is_restricting_shortcode(name: str, arguments: list[str]) -> bool:
    return bool(
        any(words.search(name.lower()) for words in (HIDES, RUN_TOGETHER, WORDS))
        or any(argument in KEYS or _speaks_of_restriction(argument) for argument in arguments)
    )


def _covers(kind: str, what: str, item: WxrNode, ancestors: list[str]) -> bool:
    """Whether one of MemberPress's rules applies. One whose reach is unknown applies to every post."""
    if kind.startswith("single_"):
        return what == item["post_id"]
    if kind.startswith("parent_"):
        return what in ancestors
    if kind in ("category", "tag"):
        return any(what in (term.slug, term.name) for term in item.terms())
    if kind.startswith("all_") and "tax" not in kind:
        return kind == f"all_{item['post_type']}s" and item["post_id"] not in re.findall(r"\d+", what)
    return kind != "partial"  # that one works through a shortcode


def _in_fields(node: WxrNode) -> str:
    for key, value in node.fields():
        known = next((rule for start, rule in KNOWN_FIELDS.items() if key.startswith(start)), None)
        if known:
            restricted = known({name or str(at): text for at, (name, text) in enumerate(php_values(value))})
        elif _speaks_of_restriction(key):
            # Advanced Custom Fields gives each field a twin that only names its definition.
            restricted = not value.startswith("field_") and any(
                _is_set(text) for _, text in php_values(value)
            )
        else:
            restricted = bool(VISIBILITY.search(key.lower()) and WORDS.search(value.lower()))
        if restricted:
            return key
    return ""


def _in_content(content: str) -> str:
    for name, attributes, depth_change, *_ in delimiters(content):
        if "paywall" in name or (depth_change > 0 and WORDS.search(name)):
            return f"wp:{name}"
        for path, value in _leaves(attributes) if depth_change > 0 else ():
            if _is_restricting_attribute(path, value):
                return f"wp:{name} {path}"
    comments = COMMENT.finditer(content)
    marks = (found for found in comments if HIDES.search(found[1].lower()) or WORDS.search(found[1].lower()))
    return next((found[0] for found in marks), "")


def _is_restricting_attribute(path: str, value: object) -> bool:
    words = _words(path)
    if path.startswith(("metadata", "style")) or SCREENS.search(words) or WORDING.search(words):
        return False
    if "loggedout" in words.replace("-", ""):  # editors' toolkits have a switch for each kind of reader
        return value is False
    return bool(WORDS.search(words) or VISIBILITY.search(words)) and _is_set(value)


def _leaves(value: Any, path: str = "") -> Iterator[tuple[str, object]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(inner, f"{path}.{key}" if path else key)
    elif isinstance(value, list):
        for inner in value:
            yield from _leaves(inner, path)
    else:
        yield path, value


@lru_cache(1000)
def _speaks_of_restriction(name: str) -> bool:
    words = _words(name)
    return bool(WORDS.search(words) or ROLES.search(words)) and not WORDING.search(words)


@lru_cache(1000)
def _words(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "-", name).lower()


def _is_set(value: object) -> bool:
    return str(value).lower() not in OPEN_VALUES


def _lineage(start: Any, parents: dict[Any, Any]) -> list[Any]:
    """`start` and all above it."""
    line = [start]
    while (parent := parents.get(line[-1])) and parent not in line:
        line.append(parent)
    return line
