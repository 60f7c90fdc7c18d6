"""Tells the highlighter what typed input looked for."""

from collections.abc import Sequence
from functools import partial

from inkseek.search.highlighting import Finder, Highlighter
from inkseek.search.typed import pinyin
from inkseek.search.typed.input import Input, Word
from inkseek.search.typed.profile import SearchProfile
from inkseek.search.typed.words import pinyin_ways
from inkseek.text import compounds, hangul
from inkseek.text.fold import Span, fold, unfold
from inkseek.text.highlight import MatchFinder, merge
from inkseek.text.memo import Memo
from inkseek.text.tokens import joined_tokens, spelling, stem

_LETTERS = Memo[int, int | None](lambda code: code if chr(code).isalnum() else None, 30_000)


def highlighter_for(profile: SearchProfile, typed: Input) -> Highlighter:
    tokens, common, beginnings, wholes = typed.telling_tokens, [], [], list(typed.phrases)
    for word in typed.words:
        if word.is_common:
            common.append(stem(word.parts[0]))
        elif word.is_number:
            tokens = [token for token in tokens if not (token.isdigit() and token in word.parts)]
            wholes.append(word.parts)
        elif not word.unspaced and (len(word.parts) > 1 or word.lookalikes):
            tokens += map(stem, word.parts + word.lookalikes)
        if (word.completed or word.cut_short) and not (word.unspaced or word.is_number):
            beginnings.append(spelling(word.parts[-1]))
        tokens += [stem(join.text) for join in word.joins]
        wholes += word.synonyms
        if word.relaxed and not profile.names_only:
            wholes += map(list, compounds.splits(word.joined))
    phrases = [joined_tokens(words).split() for words in wholes]
    find: Finder = MatchFinder(tokens, beginnings, phrases).spans
    finders = dict.fromkeys(profile.fields, find)
    # "The" and "of" are part of a name, but marked all over a text they would hide what matters.
    if common and (typed.is_short or profile.names_only):
        find = MatchFinder(tokens + common, beginnings, phrases).spans
    sought = {
        word.joined: word.completed or word.cut_short or word.is_measure
        for word in typed.words
        if word.joined and not word.is_common
    }
    sought |= {join.text: join.unfinished for word in typed.words for join in word.joins}
    in_names = partial(_in_names, find, typed.words, sought)
    return Highlighter(finders | dict.fromkeys(profile.name_fields, in_names))


def _in_names(
    find: Finder, words: list[Word], sought: dict[str, bool], names: Sequence[str]
) -> dict[int, list[Span]]:
    """Adds what only a name can match by: pieces of words, joined words, pinyin and single characters.

    `sought` has the words to look for among the pieces, and whether each may be unfinished.
    """
    spans = find(names)
    # Few names match in these ways, so all of them are first searched as one text.
    everything = fold(" ".join(names)).translate(_LETTERS)
    if present := [word for word in sought if word in everything]:
        marked = " ".join([names[index][start:end] for index in spans for start, end in spans[index]])
        marked = fold(marked).translate(_LETTERS)
        present = [word for word in present if everything.count(word) > marked.count(word)]
    if everything.isascii() and not present:
        return spans
    for index, name in enumerate(names):
        folded, more = fold(name), []
        for word in present:
            if word in folded.translate(_LETTERS):
                more += compounds.find(name, word, unfinished=sought[word])
        if not folded.isascii():
            more += unfold(name, _in_unspaced(words, folded))
        if more:
            spans[index] = merge(spans.get(index, []) + more)
    return dict(sorted(spans.items()))


def _in_unspaced(words: list[Word], name: str) -> list[Span]:
    # A word that stands in the name as it was typed was not meant as pinyin.
    spelt = [pinyin_ways(word) for word in words if word.mixed or (word.spelt and word.parts[0] not in name)]
    found = pinyin.spans(name, spelt) if any(spelt) else []
    for word in words:
        if word.unspaced and word.completed:
            found += hangul.find(name, word.parts[0])
        if word.unspaced and word.relaxed:
            found += _in_order(name, word.parts[0])
    return found


def _in_order(name: str, run: str) -> list[Span]:
    """One place for each character: after the one before it, if there is such a place."""
    found, at = [], -1
    for character in run:
        if character in name:
            at = name.find(character, at + 1) if character in name[at + 1 :] else name.index(character)
            found.append((at, at + 1))
    return found
