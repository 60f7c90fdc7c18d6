"""The index against brute force, on words of so few letters that most prefixes are heavy."""

import random
from html import unescape
from itertools import product

import pytest
from hypothesis import HealthCheck, given, settings, strategies
from rapidfuzz.distance import OSA

from inkseek.suggest import open_engine
from inkseek.suggest.vocabulary import similar
from inkseek.text.fold import fold
from tests.suggest.support import WORDS

PREFIXES = ["".join(letters) for length in (1, 2, 3) for letters in product("abc", repeat=length)]
# `kind` has a few values, `shelf` more than can be facets: common ones, rare ones, and one that comes late.
FILTERS = [{}, {"kind": "common"}, {"kind": "rare"}, {"shelf": 250}, {"shelf": 999, "kind": "common"}]


@pytest.fixture
def index(make_settings, setup):
    engine = open_engine(make_settings(setup))
    yield engine.index("words")
    engine.close()


def document(rng, number):
    words = ["".join(rng.choices("aabc", k=rng.randint(1, 5))) for _ in range(rng.randint(1, 2))]
    return {
        "text": " ".join(words),
        "weight": rng.randrange(10**9),
        "kind": "rare" if rng.random() < 0.02 else "common",
        "shelf": number if number < 300 else rng.choice([250, *[999] * 30]),
    }


def brute_force(documents, prefix, size, wanted, collapse):
    ranked = []
    for id, source in documents.items():
        text = source["text"]
        if f" {prefix}" in f" {text}" and wanted.items() <= source.items():
            ranked.append((text != prefix, not text.startswith(prefix), -source["weight"], id, text))
    firsts = {}
    for *_, id, text in sorted(ranked):
        firsts.setdefault(text if collapse else id, id)
    return list(firsts.values())[:size]


def check(index, documents, rng, count):
    for prefix in ["a", *rng.sample(PREFIXES, count)]:
        for wanted in FILTERS:
            size, fields = rng.choice([1, 10, 20, 21, 100]), rng.choice([(), ("kind",)])
            filters = [(field, str(value)) for field, value in wanted.items()]
            found = [each.id for each in index.suggest(WORDS, prefix, size, filters, fields)]
            assert found == brute_force(documents, prefix, size, wanted, not fields), (
                prefix,
                size,
                wanted,
                fields,
            )


def test_a_built_index_gives_the_true_top(index):
    rng = random.Random(1)
    documents = {f"d{number}": document(rng, number) for number in range(3000)}
    index.rebuild(WORDS, documents.items(), 1)
    check(index, documents, rng, len(PREFIXES))


def test_a_filter_on_the_text_itself_gives_the_true_top(index):
    rng = random.Random(4)
    documents = {f"d{n}": document(rng, n) | ({"text": "ab"} if n % 3 else {}) for n in range(1500)}
    index.rebuild(WORDS, documents.items(), 1)
    for text in ["ab", *(documents[f"d{n}"]["text"] for n in range(0, 60, 3))]:
        found = index.suggest(WORDS, text[0], 100, [("text", text)], ["kind"])
        assert [each.id for each in found] == brute_force(documents, text[0], 100, {"text": text}, False)


def test_writes_keep_it_true_as_it_grows_and_shrinks(index):
    rng, documents = random.Random(2), {}
    index.rebuild(WORDS, [], 0)

    def write(changes):
        index.apply(WORDS, changes, 1)
        for id, source in changes:
            documents[id] = source
            if source is None:
                del documents[id]
        check(index, documents, rng, 2)

    number = 0
    for count in (1, 30, 40, 100, 150, 200, 1000):
        write([(f"d{each}", document(rng, each)) for each in range(number, number + count)])
        number += count
    for prefix in rng.choices(PREFIXES[:12], k=15):  # the very best go, which no stored list can replace
        best = brute_force(documents, prefix, rng.choice([1, 25]), rng.choice(FILTERS[:3]), collapse=False)
        write([(id, rng.choice([None, documents[id] | {"weight": rng.randrange(10**8)}])) for id in best])
    while documents:
        write([(id, None) for id in list(documents)[: len(documents) * 2 // 3 + 1]])
    write([(f"d{each}", document(rng, each)) for each in range(100)])


@pytest.mark.parametrize("incremental", [False, True])
def test_every_word_within_the_allowance_is_found(index, incremental):
    rng = random.Random(3)
    letters = "bcdfghjklmnprstvwаб"
    words = {"".join(rng.choices(letters, k=rng.randint(3, 12))) for _ in range(300)}
    documents = [(word, {"text": word}) for word in sorted(words)]
    index.rebuild(WORDS, [] if incremental else documents, 1)
    index.apply(WORDS, documents, 2)

    def slip(word):
        at, letter = rng.randrange(len(word)), rng.choice(letters)
        middle = rng.choice(["", letter, letter + word[at]])
        swapped = word[:at] + word[at : at + 2][::-1] + word[at + 2 :]
        return rng.choice([word[:at] + middle + word[at + 1 :], swapped])

    for word, _ in documents:
        beginning = word[: rng.randint(3, 16)]
        for typed in (slip(beginning), slip(slip(beginning))):
            if OSA.distance(typed, beginning) <= (len(typed) >= 4) + (len(typed) >= 8):
                near = [found for found, *_ in similar(index._store, typed)]
                assert word.startswith((typed, *near)), typed


@pytest.mark.embedded
def test_every_pair_of_typos_is_forgiven(index, as_if_large):
    def slips(word):
        for at in range(len(word)):
            head, rest = word[:at], word[at:]
            yield from (
                head + rest[1:],
                head + "x" + rest[1:],
                head + "y" + rest,
                head + rest[1::-1] + rest[2:],
            )

    for word in ("bcdfgh", "bcdfghj", "bcdfghjk", "bcdfghjkl", "bcdfghjklm"):
        index.rebuild(WORDS, [("only", {"text": word})], 1)
        for typed in {twice for once in slips(word) for twice in slips(once)}:
            if len(typed) >= 8 and OSA.distance(typed, word) <= 2:
                assert index.suggest(WORDS, typed), typed


ODD_TEXT = strategies.text("ab ß'+#.;()<&\0\1\u0301ü3:重庆女İﬁ㍿🍜한ー", max_size=12) | strategies.text(
    max_size=80
)


@pytest.mark.embedded
@settings(derandomize=True, deadline=None, max_examples=200, suppress_health_check=list(HealthCheck))
@given(text=ODD_TEXT, typed=ODD_TEXT)
def test_any_text_is_found_by_itself_and_shown_unchanged(index, text, typed):
    if index.position(WORDS) is None:
        index.rebuild(WORDS, [], 0)
    index.apply(WORDS, [("only", {"text": [text]})], 1)
    found = index.suggest(WORDS, text)
    assert found or not any(map(str.isalnum, fold(text)))
    for each in found + index.suggest(WORDS, typed) + index.suggest(WORDS, text[:2]):
        assert "<mark></mark>" not in each.highlight
        assert unescape(each.highlight.replace("<mark>", "").replace("</mark>", "")) == each.text == text


@pytest.mark.embedded
def test_a_rare_word_is_found_after_a_common_character(index):
    common = [(f"d{n}", {"text": f"中国{n}", "weight": 9}) for n in range(1500)]
    index.rebuild(WORDS, [*common, ("rare", {"text": "中庸", "weight": 1})], 1)
    assert [each.text for each in index.suggest(WORDS, "中yo")] == ["中庸"]


@pytest.mark.embedded
def test_among_very_many_documents_only_what_matches_nothing_is_corrected(index, monkeypatch):
    monkeypatch.setattr("inkseek.suggest.index.LARGE", 3)
    weights = {
        "argument": 40_000,
        "arguement": 10,
        "believe": 9000,
        "belie": 5,
        "casablanca": 1,
        "cart": 1,
        "card": 9,
    }
    index.rebuild(WORDS, [(text, {"text": text, "weight": weight}) for text, weight in weights.items()], 1)
    assert [each.text for each in index.suggest(WORDS, "cart")] == ["cart"]
    expected = {"arguemnet": "argument", "beleiv": "believe", "cxsxblanca": "casablanca"}
    assert {typed: index.suggest(WORDS, typed)[0].text for typed in expected} == expected


@pytest.mark.embedded
def test_among_very_many_documents_a_filter_does_not_turn_a_match_into_a_guess(index, monkeypatch):
    monkeypatch.setattr("inkseek.suggest.index.LARGE", 3)
    kinds = {"cart": "a", "card": "b", "lshirt": "a", "律师": "b", "女士": "b"}
    index.rebuild(WORDS, [(text, {"text": text, "kind": kind}) for text, kind in kinds.items()], 1)
    expected = {"cart": [], "carx": ["card"], "lshi": [], "nshi": ["女士"]}
    found = {typed: index.suggest(WORDS, typed, filters=[("kind", "b")]) for typed in expected}
    assert {typed: [each.text for each in found[typed]] for typed in expected} == expected
