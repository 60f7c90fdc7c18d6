"""Tells the highlighter what a typed search looked for."""

from collections.abc import Sequence
from functools import partial

from inkseek.search.highlighting import Finder, Highlighter
from inkseek.search.readings import reading_spans
from inkseek.search.typed.parsing import Input
from inkseek.search.typed.profile import Profile
from inkseek.text.fold import Span, fold, unfold
from inkseek.text.highlight import Marker, merge
from inkseek.text.tokens import joined_tokens, spelling, stem


def highlighter_for(profile: Profile, typed: Input) -> Highlighter:
    tokens, common, beginnings, wholes = typed.telling_tokens, [], [], list(typed.phrases)
    for word in typed.words:
        if word.is_common:
            common.append(stem(word.parts[0]))
        elif word.is_number:
            tokens = [token for token in tokens if not (token.isdigit() and token in word.parts)]
            wholes.append(word.parts)
        elif len(word.parts) > 1 or word.lookalikes:
            tokens += map(stem, word.parts + word.lookalikes)
        if word.completed:
            beginnings.append(spelling(word.parts[-1]))
        wholes += word.synonyms
    phrases = [joined_tokens(words).split() for words in wholes]
    find: Finder = Marker(tokens, beginnings, phrases).spans
    finders = dict.fromkeys(profile.fields, find)
    if profile.title_field:
        # "The" and "of" are part of a title, but marked all over a text they would hide what matters.
        if common and typed.is_short:
            find = Marker(tokens + common, beginnings, phrases).spans
        has_pinyin = any(word.spelt for word in typed.words)
        finders[profile.title_field] = partial(_with_readings, find, typed) if has_pinyin else find
    return Highlighter(finders)


def _with_readings(find: Finder, typed: Input, titles: Sequence[str]) -> dict[int, list[Span]]:
    spans = find(titles)
    for index, title in enumerate(titles):
        if not title.isascii() and (read := _readings(typed, fold(title))):
            spans[index] = merge(spans.get(index, []) + unfold(title, read))
    return dict(sorted(spans.items()))


def _readings(typed: Input, title: str) -> list[Span]:
    if typed.spelt and (together := reading_spans(title, typed.spelt, unfinished=True)):
        return together
    # A word that stands in the title as it was typed was not meant as pinyin.
    spelt = [word for word in typed.words if typed.is_short and word.spelt and word.parts[0] not in title]
    return [span for word in spelt for span in reading_spans(title, word.spelt, unfinished=word.is_last)]
