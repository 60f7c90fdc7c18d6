"""Tells the highlighter what a typed search looked for."""

from functools import partial

from inkseek.search.highlighting import Finder, Highlighter
from inkseek.search.readings import reading_spans
from inkseek.search.typed.parsing import Input
from inkseek.search.typed.profile import Profile
from inkseek.search.typed.ranking import Ranking
from inkseek.text.fold import Folded, Span
from inkseek.text.highlight import Marker, merge
from inkseek.text.tokens import joined_tokens, scored_tokens, spelling, stem


def highlighter_for(profile: Profile, typed: Input, ranking: Ranking, *, completed: bool) -> Highlighter:
    words = ranking.words
    if typed.is_short:
        tokens = [
            token
            for word in words
            for part in (*word.parts, *word.lookalikes)
            for token in scored_tokens(part)
        ]
    else:
        tokens = ranking.telling_tokens()
    tokens += [stem("".join(word.parts)) for word in words if len(word.parts) > 1]
    wholes = typed.phrases + [synonym for word in words for synonym in word.synonyms]
    phrases = [joined_tokens(whole).split() for whole in wholes]
    beginnings = [spelling(word.parts[-1]) for word in words[-1:] if word.unfinished]
    in_titles = Marker(tokens, [text for text in beginnings if completed or len(text) > 1], phrases)
    elsewhere = in_titles if completed or not beginnings else Marker(tokens, (), phrases)
    finders: dict[str, Finder] = dict.fromkeys(profile.fields, elsewhere.spans)
    if profile.title_field:
        finders[profile.title_field] = partial(_title_spans, in_titles, typed, ranking)
    return Highlighter(finders)


def _title_spans(marker: Marker, typed: Input, ranking: Ranking, title: str) -> list[Span]:
    spans = marker.spans(title)
    if title.isascii():
        return spans
    folded = Folded(title)
    together = ranking.spelt_together()
    read = reading_spans(folded.text, together, unfinished=True) if together else []
    if not read and typed.is_short:
        for word in ranking.words:
            # A word that stands in the title as typed was not meant as pinyin.
            if (spelt := ranking.spelt(word)) and word.parts[0] not in folded.text:
                read += reading_spans(folded.text, spelt, unfinished=word.unfinished)
    return merge(spans + [folded.span(*span) for span in read])
