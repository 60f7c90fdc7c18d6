"""Autocomplete over the million terms, beside OpenSearch's completion suggester and sentinel keys."""

import json
import random
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from benchmarks.harness import Bench, Load, Row
from benchmarks.peers import opensearch, redis_designs
from inkseek.text import pinyin
from inkseek.text.fold import fold

WORDS = 5000  # that are typed
COMPLETION = "OpenSearch completion"
FUZZY = "OpenSearch fuzzy completion"
MAPPING = {"mappings": {"properties": {"suggest": {"type": "completion"}}}}


def run(bench: Bench) -> Iterator[Row]:
    terms = bench.records("terms")
    sample = random.Random(1).sample(terms, WORDS)
    folder = bench.collection("terms")
    peer = opensearch.index(
        bench,
        "terms",
        MAPPING,
        ({"suggest": {"input": each["text"], "weight": each["weight"]}} for each in terms),
    )
    cost = folder.load_cost
    yield Row(
        "Loading a million terms",
        cost.seconds,
        "s",
        peer=COMPLETION,
        theirs=peer.seconds,
        times=0.8,
        headline=True,
    )
    yield Row("Memory while loading the terms", cost.peak_mb, "MB", under=1000)

    with folder.serve() as server:

        def compared(path: str, typed: Sequence[str], *, fuzzy: bool = False, **targets: object) -> Row:
            ours, theirs = bench.throughput(
                suggesting(server.url, typed), completing(peer, typed, fuzzy=fuzzy)
            )
            return Row(path, ours, "req/s", peer=FUZZY if fuzzy else COMPLETION, theirs=theirs, **targets)

        typed = keystrokes([each["text"] for each in sample])
        yield compared("Suggestions for every keystroke", typed, times=4, headline=True)
        yield Row("Every keystroke, p99", bench.latency(suggesting(server.url, typed)).p99, "ms", under=1)
        for kind, queries in kinds(sample).items():
            # Input with no match is searched for typos, which only the peer's fuzzy completion does.
            yield compared(kind, queries, fuzzy=kind == "No match", times=2)
        for rarity, lang in (("common", "en"), ("rare", "ru")):
            timing = bench.latency(suggesting(server.url, typed, f"&filter=lang:{lang}"))
            yield Row(f"Filtered by a {rarity} value, median", timing.p50, "ms", under=1)
            yield Row(f"Filtered by a {rarity} value, p99", timing.p99, "ms", under=1)

        pairs = misspellings(bench, terms)
        wrong = [each for each, _ in pairs]
        yield compared("Suggestions for misspelt words", wrong, fuzzy=True, times=2, headline=True)
        ours = right_first(suggesting(server.url, wrong), pairs, lambda reply: reply["suggestions"])
        theirs = right_first(
            completing(peer, wrong, fuzzy=True), pairs, lambda reply: reply["suggest"]["words"][0]["options"]
        )
        yield Row("Right word first", ours, "%", peer=FUZZY, theirs=theirs, at_least=87)
        yield Row("Private memory while serving the terms", server.memory_mb(), "MB", under=250)

    yield on_redis(bench, terms, sample)
    yield in_a_dictionary(bench)


def in_a_dictionary(bench: Bench) -> Row:
    words = bench.records("cedict")
    inputs = (
        {"suggest": {"input": [word["simplified"], *word["definitions"]], "weight": word["weight"]}}
        for word in words
    )
    peer = opensearch.index(bench, "dictionary", MAPPING, inputs)
    sample = random.Random(1).sample(words, WORDS)
    typed = keystrokes([text[:8] for word in sample for text in (word["simplified"], word["definitions"][0])])
    with bench.collection("cedict").serve() as server:
        ours, theirs = bench.throughput(
            suggesting(server.url, typed, name="cedict"), completing(peer, typed, fuzzy=False)
        )
    return Row("Every keystroke, in a dictionary", ours, "req/s", peer=COMPLETION, theirs=theirs, times=2)


def on_redis(bench: Bench, terms: list[dict], sample: list[dict]) -> Row:
    folder = bench.folder(redis_url=bench.service("redis").url)
    folder.command(
        "load", "terms", bench.file("terms"), "--public", "--suggest", "text", "--weight", "weight"
    )
    typed = keystrokes(
        [each["text"] for each in sample if each["text"].isascii()]
    )  # all that the peer can do
    with folder.serve() as server, redis_designs.sentinel(bench, (each["text"] for each in terms)) as peer:
        asking = Load(peer.url, [f"/suggest?q={quote(each)}" for each in typed])
        ours, theirs = bench.throughput(suggesting(server.url, typed), asking)
    with folder.open() as app:  # gives Redis its memory back
        app.suggest_engine.index(app.collection("terms").definition.uid).drop()
    return Row(
        "Every keystroke, on Redis",
        ours,
        "req/s",
        peer="Sentinel keys",
        theirs=theirs,
        times=3,
    )


def keystrokes(words: Sequence[str]) -> list[str]:
    return [word[:end] for word in words for end in range(1, len(word) + 1)]


def kinds(sample: list[dict]) -> dict[str, list[str]]:
    """The peer finds nothing for some of these, which makes its work the lighter."""
    chinese = [each["text"] for each in sample if each["lang"] == "zh" and len(each["text"]) > 1]
    spelt = [[choices[0] for choices in pinyin.readings(fold(word)) if choices] for word in chinese]
    rng = random.Random(2)
    return {
        "One letter": [each["text"][0] for each in sample],
        "From the middle": [word[1:] for word in chinese],
        "Pinyin": ["".join(syllables) for syllables in spelt if syllables],
        "Initials": ["".join(each[0] for each in syllables) for syllables in spelt if syllables],
        "No match": ["".join(rng.choices("jkqvxz", k=rng.randint(4, 10))) for _ in sample],
    }


def misspellings(bench: Bench, terms: list[dict]) -> list[tuple[str, str]]:
    """The pairs whose right word is a term, and whose wrong one has five letters or more and is not."""
    known = {each["text"] for each in terms}
    lines = (bench.data / "misspellings.tsv").read_text().splitlines()
    pairs = [
        (wrong, right)
        for wrong, right in map(str.split, lines)
        if right in known and len(wrong) >= 5 and wrong not in known
    ]
    random.Random(3).shuffle(pairs)
    return pairs[: bench.scale(10_000)]


def right_first(load: Load, pairs: Sequence[tuple[str, str]], options_of) -> float:
    firsts = (
        [each["text"] for each in options_of(json.loads(body))[:1]] for body, _ in load.replies(load.requests)
    )
    return 100 * sum(first == [right] for first, (_, right) in zip(firsts, pairs, strict=True)) / len(pairs)


def suggesting(url: str, typed: Sequence[str], more: str = "", name: str = "terms") -> Load:
    return Load(
        url, [f"/api/{name}/_suggest?q={quote(each)}{more}" for each in typed], expect=b'"suggestions"'
    )


def completing(peer: opensearch.Index, typed: Sequence[str], *, fuzzy: bool) -> Load:
    completion = {"field": "suggest", "size": 10} | ({"fuzzy": {"fuzziness": "AUTO"}} if fuzzy else {})
    bodies = [
        {"_source": False, "suggest": {"words": {"prefix": each, "completion": completion}}} for each in typed
    ]
    return peer.load(bodies, expect=b'"options"')
