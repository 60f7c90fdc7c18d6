"""Hits with their `_highlightResult` and `_snippetResult`, which have the shape of the document."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from msgspec import UNSET, Struct, UnsetType

from inkseek.errors import BadInput
from inkseek.schema.coercion import to_text
from inkseek.schema.paths import project
from inkseek.search.cost import Output
from inkseek.search.results import Results
from inkseek.text.fold import Span
from inkseek.text.highlight import mark
from inkseek.text.snippets import snippets
from inkseek.web.api.algolia.parameters import Search
from inkseek.web.api.algolia.protocol import as_object

SNIPPET_WORDS = 10
CHARS_PER_WORD = 7
# Algolia's typed clients raise on a `_rankingInfo` that lacks these.
UNMEASURED = dict.fromkeys(("firstMatchedWord", "nbExactWords", "nbTypos", "userScore"), 0)


class Leaf(Struct, rename="camel", gc=False):
    value: str
    match_level: str = "none"
    matched_words: Sequence[str] = ()
    fully_highlighted: bool | UnsetType = UNSET


Leaves = defaultdict[str, list[Leaf]]  # by path


class Highlighting:
    def __init__(self, search: Search) -> None:
        self._search = search
        self._tags = (search.highlight_pre_tag, search.highlight_post_tag)
        # InstantSearch and Autocomplete ask for placeholders and escape the text themselves.
        # Whoever asks for real tags will insert the result as HTML.
        self._escape = "<" in search.highlight_pre_tag
        self._snippet_sizes = dict(map(_snippet_size, search.attributes_to_snippet))

    @property
    def output(self) -> Output:
        search, snippets = self._search, [list(self._snippet_sizes)] if self._snippet_sizes else []
        highlighted = [search.attributes_to_highlight, *snippets]
        return Output(search.attributes_to_retrieve, (), highlighted, len("".join(self._tags)))

    def hits(self, results: Results) -> list[dict[str, Any]]:
        highlights: Leaves = defaultdict(list)
        excerpts: Leaves = defaultdict(list)
        hits = []
        for found in results.hits:
            source = found.source or {}
            hit = as_object(found.id, source, self._search.attributes_to_retrieve)
            hit["_highlightResult"] = _mirror(
                project(source, self._search.attributes_to_highlight), "", highlights
            )
            if self._snippet_sizes:
                hit["_snippetResult"] = _mirror(project(source, list(self._snippet_sizes)), "", excerpts)
            if found.variants:
                hit["_variants"] = found.variants
            if found.distance is not None and self._search.get_ranking_info:
                metres = round(found.distance)
                hit["_rankingInfo"] = UNMEASURED | {
                    "geoDistance": metres,
                    "matchedGeoLocation": {"distance": metres},
                }
            hits.append(hit)
        self._fill(results, highlights, lambda _path, text, spans: self.marked(text, spans), self._escape)
        self._fill(results, excerpts, self._snippet, changes_all=True)
        return hits

    def marked(self, text: str, spans: Sequence[Span]) -> str:
        return mark(text, spans, self._tags, escape=self._escape)

    def _snippet(self, path: str, text: str, spans: Sequence[Span]) -> str:
        size = self._snippet_sizes.get(path) or max(self._snippet_sizes.values())
        ellipsis = self._search.snippet_ellipsis_text
        return snippets(text, spans, size, 1, self._tags, escape=self._escape, ellipsis=ellipsis)[0]

    def _fill(
        self,
        results: Results,
        leaves_by_path: Leaves,
        render: Callable[[str, str, Sequence[Span]], str],
        changes_all: bool,
    ) -> None:
        """A field's texts are searched together, which is several times faster than one by one."""
        finders = results.highlighter.finders if results.highlighter else {}
        typed_words = len(self._search.query.split())
        for path, leaves in leaves_by_path.items():
            matches = finders[path]([leaf.value for leaf in leaves]) if path in finders else {}
            for index in range(len(leaves)) if changes_all else matches:
                leaf, spans = leaves[index], matches.get(index, [])
                text = leaf.value
                leaf.value = render(path, text, spans)
                if words := list(dict.fromkeys(" ".join([text[a:b] for a, b in spans]).lower().split())):
                    leaf.match_level = "full" if len(words) >= typed_words else "partial"
                    leaf.matched_words = words
                    leaf.fully_highlighted = spans[0] == (0, len(text))


def _snippet_size(setting: str) -> tuple[str, int]:
    field, _, words = setting.partition(":")
    if words and not (words.isdecimal() and len(words) <= 4):
        raise BadInput(f"Write {setting[:80]!r} in attributesToSnippet as field:words, such as summary:20")
    return field, max(int(words or SNIPPET_WORDS), 1) * CHARS_PER_WORD


def _mirror(value: Any, path: str, leaves: Leaves) -> Any:
    """The value with an unmarked leaf for each scalar, and each leaf noted in `leaves`."""
    kind = type(value)
    if kind is dict:
        prefix = f"{path}." if path else ""
        return {
            key: _mirror(inner, prefix + key, leaves) for key, inner in value.items() if inner is not None
        }
    if kind is list:
        return [_mirror(inner, path, leaves) for inner in value if inner is not None]
    leaves[path].append(leaf := Leaf(value if kind is str else to_text(value)))
    return leaf
