"""Articles in the shape that DocSearch shows. Each is one hit, at the place where it matches best."""

import re
from html import escape, unescape

from inkseek.app import Inkseek
from inkseek.app.article_matches import ArticleMatch, article_matches
from inkseek.search.highlighting import Highlighter
from inkseek.search.results import Results
from inkseek.text.highlight import MARK, mark
from inkseek.web.api.algolia.parameters import Search
from inkseek.web.api.algolia.protocol import Json

SNIPPET_CHARS = 70  # what fits on the widget's one line
LEVELS = [f"lvl{level}" for level in range(7)]
MARKS = re.compile("|".join(MARK))


def is_docsearch(search: Search) -> bool:
    return any(name.partition(".")[0] == "hierarchy" for name in search.attributes_to_retrieve or ())


def docsearch_hits(inkseek: Inkseek, root: str, search: Search, results: Results) -> list[Json]:
    sources = {hit.id: hit.source or {} for hit in results.hits}
    highlighter = results.highlighter or Highlighter({})
    tags = dict(zip(MARK, (search.highlight_pre_tag, search.highlight_post_tag), strict=True))

    def hit(match: ArticleMatch) -> Json:
        card = match.card
        group = next(iter(sources[card.id].get("categories", ())), None) or inkseek.site.current.title(
            card.lang
        )
        texts = {"lvl0": escape(group), "lvl1": match.title}
        if section := match.section:
            texts["lvl2"] = mark(section.text, highlighter.spans("body", section.text))
        *_, (level, heading) = texts.items()
        is_heading = MARK[0] in heading or MARK[0] not in match.snippet
        return {
            "objectID": card.id,
            "url": root + match.url,
            "type": level if is_heading else "content",
            "hierarchy": dict.fromkeys(LEVELS) | {name: _unmarked(text) for name, text in texts.items()},
            "content": None if is_heading else _unmarked(match.snippet),
            "_snippetResult": {
                "hierarchy": {name: leaf(text) for name, text in texts.items()},
                "content": leaf(match.snippet),
            },
        }

    def leaf(marked: str) -> Json:
        value, marks = MARKS.subn(lambda found: tags[found[0]], marked)
        return {"value": value, "matchLevel": "full" if marks else "none"}

    return list(map(hit, article_matches(inkseek, search.query, results, SNIPPET_CHARS)))


def _unmarked(marked: str) -> str:
    """Still HTML, since DocSearch inserts it as that. Where it wants text, it cannot decode our quotes."""
    return escape(unescape(MARKS.sub("", marked)), quote=False)
