from html import unescape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inkseek.text.fold import fold, unfold
from inkseek.text.highlight import MatchFinder, mark
from inkseek.text.snippets import snippets
from inkseek.text.tokens import WORD, located_tokens, scored_tokens, split_words, tokens

seeded = settings(derandomize=True, deadline=None, max_examples=300, database=None)

PIECES = [
    *"aeiosny AZ09 -'’.+#<&\n", *"éßİǆﬁ…™Ａ２　", *"图書館麵著かガｶﾞ한국ไทยहिंЖй🍜",
    "\u0301", "\u3099", "\u00ad", "\u200d", "\ufe0f", "\u1112\u1161\u11ab", ".NET", "ing", "ies", "'s",
]  # fmt: skip
texts = st.lists(st.sampled_from(PIECES), max_size=40).map("".join) | st.text(max_size=30)


def marked(text, *arguments):
    return mark(text, MatchFinder(*arguments).spans([text]).get(0, []), ("[", "]"), escape=False)


@pytest.mark.parametrize(
    "spellings",
    [
        ("Crème BRÛLÉE", "Cre\u0300me bru\u0302le\u0301e", "creme brulee"),
        ("ＨＤＭＩ２", "hdmi2"),
        ("軟體與記憶體", "软体与记忆体"),
        ("沿著河邊", "沿着河边"),
        ("Straße Øl Łódź", "strasse ol lodz"),
        ("don’t", "donʼt", "don't"),
        ("ｶﾞｲﾄﾞ", "カ\u3099イト\u3099", "ガイド"),
        ("\u1112\u1161\u11ab", "한"),
        ("co\u00adoperate", "cooperate"),
    ],
)
def test_spellings_of_one_text_fold_alike(spellings):
    assert {fold(text) for text in spellings} == {spellings[-1]}


def test_marks_that_change_a_letter_are_kept():
    assert fold("が") != fold("か")
    assert split_words(fold("हिंदी भाषा")) == ["हिंदी", "भाषा"]


def test_folding_any_character_twice_changes_nothing():
    folded = fold(" ".join(map(chr, range(0x31400))))
    assert [part for part in folded.split(" ") if fold(part) != part] == []


@seeded
@given(texts)
def test_a_long_text_folds_as_its_parts_do(text):
    assert fold(f"{text}\n" * 31) == f"{fold(text)}\n" * 31


def test_offsets_survive_every_character():
    text = " ".join(map(chr, range(0x10000))) + " end"
    end = len(fold(text))
    assert unfold(text, [(end - 3, end)]) == [(len(text) - 3, len(text))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Running dogs", "run dog"),
        ("C++, C# and C; ASP.NET or net", "c++ c# and c asp .net or net"),
        ("Ocean's O’Brien James's", "ocean obrien jame"),
        ("用Go写图书馆", "用 go 写 写图 图 图书 书 书馆 馆"),
        ("snake_case page#top Acme™", "snake case page top acm"),
    ],
)
def test_tokens(text, expected):
    assert tokens(text) == expected.split()


@seeded
@given(texts)
def test_every_word_leads_back_to_the_text_it_came_from(text):
    folded = fold(text)
    words = list(WORD.finditer(folded))
    assert [word[0] for word in words] == split_words(folded)
    assert [token for token, _ in located_tokens(folded, 0)] == tokens(text)
    for word, (start, end) in zip(words, unfold(text, [word.span() for word in words]), strict=True):
        assert word[0] in fold(text[start:end])
        assert word[0] not in fold(text[start + 1 : end - 1]) or end - start <= 2


@seeded
@given(st.text("图书馆かガ한국", min_size=1, max_size=12), st.data())
def test_any_part_of_a_run_is_a_phrase_in_it(run, data):
    start = data.draw(st.integers(0, len(run) - 1))
    part = run[start : data.draw(st.integers(start + 1, len(run)))]
    assert f" {' '.join(tokens(part))} " in f" {' '.join(tokens(run))} "


@seeded
@given(texts, texts)
def test_whatever_matches_is_marked_and_the_text_is_kept(text, neighbour):
    for word in WORD.finditer(fold(text)):
        spans = MatchFinder(scored_tokens(word[0])).spans([neighbour, text])[1]
        [(start, end)] = unfold(text, [word.span()])
        assert any(left <= start and end <= right for left, right in spans)
        html = mark(text, spans).replace("<mark>", "").replace("</mark>", "")
        assert "<" not in html
        assert unescape(html) == text


def test_whole_words_are_marked_in_their_own_spelling():
    assert marked("🍜 Café… 裡的牛肉麵", ["cafe", "牛肉", "肉面"]) == "🍜 [Café]… 裡的[牛肉麵]"
    assert marked("Dying flies, a bobcat, cats", tokens("die fly cat")) == "[Dying] [flies], a bobcat, [cats]"
    assert marked("O’Brien’s ﬁre", tokens("obrien fire")) == "[O’Brien’s] [ﬁre]"
    assert marked("C, C++ and .NET net", tokens("c net")) == "[C], C++ and .NET [net]"
    assert marked("用Prometheus监控", [], ["prom"]) == "用[Prometheus]监控"
    assert marked("new ideas in New York", [], [], [tokens("new york")]) == "new ideas in [New York]"


def test_a_snippet_shows_the_most_different_matches_in_whole_words():
    text = (
        "Apples first. " + "Some filler words. " * 30 + "Then apples and <pears> together. " + "More. " * 30
    )
    spans = MatchFinder(tokens("apple pear")).spans([text])[0]
    [best] = snippets(text, spans, 60)
    assert "<mark>apples</mark> and &lt;<mark>pears</mark>&gt;" in best
    assert best[0] == best[-1] == "…"
    assert set(unescape(best.replace("<mark>", "").replace("</mark>", "")).strip("…").split()) < set(
        text.split()
    )
    assert snippets(text, spans, 60, 2)[0].startswith("<mark>Apples</mark> first.")
    early = "The Moon turns. " + "Filler words. " * 13 + "Its face stays. " + "More. " * 30
    assert snippets(early, MatchFinder(["moon", "face"]).spans([early])[0], 205)[0].startswith(
        "The <mark>Moon"
    )
    assert snippets(text, [], 20) == ["Apples first. Some…"]


@seeded
@given(st.lists(st.sampled_from(["cat ", "dog ", "图书", "x" * 30, ". "]), max_size=80), st.integers(1, 90))
def test_snippets_are_parts_of_the_text_and_show_a_match(pieces, size):
    text = "".join(pieces)
    spans = MatchFinder(["cat", "图书"]).spans([text]).get(0, [])
    parts = snippets(text, spans, size, 3, ("[", "]"), ellipsis="")
    assert 1 <= len(parts) <= 3
    for part in parts:
        assert part.replace("[", "").replace("]", "") in text
        assert ("[" in part) == bool(spans)
