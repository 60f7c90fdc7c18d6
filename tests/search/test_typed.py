"""What a person types."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inkseek import limits
from inkseek.app.collection_reader import CollectionReader
from inkseek.errors import BadInput
from inkseek.search.typed import Typed, ranking
from inkseek.search.typed.parsing import parse
from tests.search.support import found, ids, marked
from tests.support import publish


def test_any_chinese_text_in_a_document_finds_it(collect):
    walk = "我们沿着河边慢慢散步回家"
    things = collect(
        {"title": "周末", "body": walk},
        {"title": "采购", "body": "边上的商店卖慢炖锅"},
        {"title": "动物园", "body": "下午看到了熊猫。"},
        {"title": "饮品", "body": "一杯绿茶"},
    )
    for text in ("着河边", "边慢", "步回家", "沿著河邊", walk):
        assert ids(things.search(text)) == "a", text
    assert ids(things.search("猫")) == "c"
    assert ids(things.search("茶")) == "d"
    assert things.search("茶馆").total == things.search("我想知道哪里有茶馆可以去").total == 0


def test_chinese_words_need_not_stand_together(collect):
    things = collect(
        "北京北京北京欢迎你", {"title": "周报", "body": "天气转凉，北京下雪"}, "北京天气", "上海"
    )
    assert ids(things.search("北京天气")) == "cb"
    assert found(things.search("北京的天气")) == "bc"


def test_characters_never_match_their_homophones_but_pinyin_matches_titles(collect):
    things = collect(
        "数学公式速查", "球队的攻势", "周末去图书馆看书", "重庆绿茶", {"title": "x", "body": "图书馆"}
    )
    assert ids(things.search("公式")) == "a"
    assert ids(things.search("攻势")) == "b"
    assert found(things.search("gongshi")) == "ab"
    for text in ("tushuguan", "tu shu guan", "tsg", "tushug", "tu2shu1guan3", "túshūguǎn"):
        results = things.search(text)
        assert (ids(results), marked(results)) == ("c", "周末去[图书馆]看书"), text
    assert marked(things.search("zhou mo qu tu shu guan")) == "[周末去图书馆]看书"
    assert marked(things.search("chongqing 茶")) == "[重庆]绿[茶]"
    assert ids(things.search("lvcha")) == ids(things.search("lücha")) == "d"


def test_spellings_fold_and_titles_show_as_stored(collect):
    things = collect(
        "ＨＤＭＩ２接口", "GPU 显存", "Crème brûlée at home", "Don’t Look Up",
        "東京タワーの夜景", "한국어를 배우다",
        "Running shoes", "Spiderman", "COVID-19 notes", "L'Avventura",
    )  # fmt: skip
    expected = {
        "hdmi2": "a", "ＧＰＵ": "b", "顯存": "b", "brûlée": "c", "brulee": "c", "bru\u0302le\u0301e": "c",
        "dont": "d", "don't": "d", "タワー": "e", "ﾀﾜｰ": "e", "한국어": "f", "runs": "g", "spider-man": "h",
        "covid19": "i", "lavventura": "j", "avventura": "j",
    }  # fmt: skip
    for text, id in expected.items():
        results = things.search(text)
        assert ids(results) == id, text
        assert "[" in marked(results)
    assert things.search("hdmi2").hits[0].source == {"title": "ＨＤＭＩ２接口"}
    assert things.search("brulee").did_you_mean is None


def test_names_with_signs_stay_distinct(collect):
    things = collect(
        "C++ templates",
        "C# records",
        "C pointers",
        "Hosting .NET apps",
        "Fishing net repair",
        "Node.js streams",
    )
    for text, id in {"c++": "a", "c#": "b", "c": "c", ".net": "d", "net": "e", "node.js": "f"}.items():
        assert ids(things.search(text)) == id, text


def test_a_version_number_matches_whole(collect):
    things = collect("Istio 1.5 in 1 day", "1 of 5 steps", "15 tips", "Istio 1.50")
    results = things.search("1.5")
    assert (ids(results), marked(results)) == ("a", "Istio [1.5] in 1 day")


def test_the_last_word_may_be_unfinished(collect):
    things = collect(
        "用Prometheus监控家庭网络",
        "园艺入门",
        {"title": "Notes", "body": "happiness and cars"},
        "Car",
        "Cartoon",
    )
    assert ids(things.search("promet")) == ids(things.search("监控 Prome")) == "a"
    assert marked(things.search("监控 Prome")) == "用[Prometheus监控]家庭网络"
    assert marked(things.search("happine"), "body") == "[happiness] and cars"
    assert ids(things.search("car")) == "dce"
    assert ids(things.search("happiness c")) == "c"


def test_typos_are_forgiven_with_did_you_mean(collect):
    things = collect("The Godfather", "A Cart Race", "Card Games", "Kubernetes networking", "Cat")
    results = things.search("The Godfahter")
    assert (ids(results), results.did_you_mean, marked(results)) == (
        "a",
        "The godfather",
        "[The] [Godfather]",
    )
    assert things.search("kuberentse netwroking").did_you_mean == "kubernetes networking"
    assert ids(things.search("godfaht")) == "a"
    assert things.search("carx games").did_you_mean == "card games"
    assert things.search("carx race").did_you_mean == "cart race"
    assert things.search("cart").did_you_mean is None
    assert things.search("cst").total == 0
    assert things.search("how does netwroking work between kubernetes pods today").did_you_mean


def test_did_you_mean_comes_only_from_what_the_reader_may_see(app, collect):
    things = collect({"title": "Merger plans", "team": "board"}, {"title": "Picnic plans", "team": "staff"})
    staff = CollectionReader(app, things.name, ["team:staff"])
    assert things.search("mergre").did_you_mean == "merger"
    results = staff.search("mergre", facets=["team"])
    assert (results.total, results.did_you_mean, results.aggregations["team"]["buckets"]) == (0, None, [])
    assert staff.search("picnci").did_you_mean == "picnic"


def test_a_filter_only_narrows(collect):
    things = collect({"title": "cart", "lang": "en"}, {"title": "card", "lang": "zh"})
    results = things.search("cart", filters=["lang:zh"])
    assert (results.total, results.did_you_mean) == (0, None)
    assert ids(things.search("", filters=["lang:zh"])) == "b"
    assert things.search("", filters=["colour:red"]).total == 0
    with pytest.raises(BadInput, match="field:value"):
        things.search("", filters=["lang"])


def test_drafts_stay_out_of_a_rebuilt_index(app, cli):
    publish(app, "Marmalade plans", "quince", status="draft")
    recipe = publish(app, "Marmalade recipe", "orange")
    cli("reindex")
    articles = app.collection("articles")
    assert [hit.id for hit in articles.search("marmalade").hits] == [recipe.id]
    for text in ("quince", "quinse", "quin"):
        results = articles.search(text)
        assert (results.total, results.did_you_mean) == (0, None)


def test_quotes_make_a_phrase_and_a_minus_excludes(collect):
    things = collect(
        "New York pizza, new oven",
        "York has a new bagel",
        {"title": "x", "tags": ["new", "york"]},
        "服务网格",
    )
    for text in ('"new york"', "“New York”", "「new york」"):
        assert ids(things.search(text)) == "a"
    assert marked(things.search('"new york"')) == "[New York] pizza, new oven"
    assert found(things.search("york -pizza")) == found(things.search('york -"new york"')) == "bc"
    assert found(things.search("-york")) == "d"
    assert found(things.search('"new york')) == found(things.search("new - york")) == "abc"
    assert things.search("服务 -网格").total == things.search('"网格服务"').total == 0


def test_documents_with_all_the_words_come_first(collect):
    things = collect(
        "Apple apple apple", {"title": "Notes", "body": "pear " + "filler " * 200 + "apple"}, "The end"
    )
    assert ids(things.search("apple pear")) == "b"
    assert found(things.search("what is the best way to store an apple over a cold winter")) == "ab"
    assert [(hit.id, hit.loose) for hit in things.search("pear zucchini").hits] == [("b", True)]
    assert things.find(Typed("pear zucchini", partial=False)).total == 0


def test_a_word_that_most_documents_have_is_no_answer_to_a_long_question(collect, monkeypatch):
    things = collect("Shark film", "Shark", "Horse film", "Film noir")
    question = "film where some shark attacks swimmers"
    assert found(things.search(question)) == "abcd"
    monkeypatch.setattr(ranking, "CANDIDATES", 2)
    assert ids(things.search(question)) == "ab"
    assert found(things.search("film")) == "acd"


def test_the_very_title_comes_first_then_the_weight_decides(collect):
    things = collect(
        {"title": "3 Godfathers", "votes": 900},
        {"title": "The Godfather Part II", "votes": 800},
        {"title": "The Godfather", "votes": 5},
        {"title": "Avatar", "votes": 1},
        {"title": "Avatar", "votes": 70},
        weight="votes",
    )
    assert ids(things.search("godfather")) == "cba"
    assert ids(things.search("avatar")) == "ed"
    assert ids(things.search("")) == "abecd"


def test_highlights_mark_the_original_text_and_escape_it(collect):
    long = "Filler words. " * 50 + "A <b>needle</b> here. " + "More words. " * 50
    things = collect(
        {
            "title": "🍜 Café 里的牛肉面很好吃",
            "body": long,
            "cast": ["Ann Lee", "Bo", "Lee Roy"],
            "by": {"name": "Bo"},
        }
    )
    assert marked(things.search("牛肉面")) == "🍜 Café 里的[牛肉面]很好吃"
    assert marked(things.search("cafe")) == "🍜 [Café] 里的牛肉面很好吃"
    snippet = marked(things.search("needle"), "body")
    assert "&lt;b&gt;[needle]&lt;/b&gt;" in snippet
    assert len(snippet) < 250
    assert things.search("lee").hits[0].highlight == {
        "cast": ["Ann <mark>Lee</mark>", "<mark>Lee</mark> Roy"]
    }
    assert marked(things.search("bo"), "by.name") == "[Bo]"


def test_field_weights_and_returned_fields_hold_from_the_next_search(collect):
    things = collect({"title": "Otter", "body": "river"}, {"title": "River", "body": "otter"})
    assert ids(things.search("otter")) == "ab"
    things.configure(field_weights={"body": 10, "title": 1})
    assert ids(things.search("otter")) == "ba"
    things.configure(field_weights={"title": 0.1})
    assert ids(things.search("otter")) == "ba"
    things.configure(field_weights={"body": 0})
    assert ids(things.search("otter")) == ids(things.search("ottre")) == "a"
    things.configure(field_weights={}, returned=["title"])
    assert [(hit.source, list(hit.highlight)) for hit in things.search("otter").hits] == [
        ({"title": "Otter"}, ["title"]),
        ({"title": "River"}, []),
    ]


def test_synonyms_hold_from_the_next_search(collect):
    things = collect(
        "Television repair", "TV guide", "iPhone case", "Phone booth", "计算机维修", "New York", "NYC"
    )
    assert ids(things.search("tv")) == "b"
    things.configure(
        synonyms=["tv, television", "phone => iphone", "电脑, 计算机, computer", "nyc, new york"]
    )
    assert ids(things.search("tv")) == "ba"
    assert ids(things.search("televisions")) == "ab"
    assert found(things.search("phone")) == "cd"
    assert ids(things.search("iphone")) == "c"
    assert marked(things.find(Typed("電腦维修", partial=False))) == "[计算机维修]"
    assert ids(things.search("computer")) == "e"
    assert found(things.search("new york")) == found(things.search("nyc")) == "fg"
    assert "a" in ids(things.search("where could somebody quickly mend my broken old tv please"))


def test_pages_facets_and_sorts_are_of_one_list(app):
    things = app.collection("things")
    things.add(
        {"id": n, "title": f"Stone {n}", "kind": ["odd", "even"][n % 2 == 0], "size": n} for n in range(25)
    )
    pages = [things.search("stone", offset=offset, size=7) for offset in range(0, 35, 7)]
    assert {page.total for page in pages} == {25}
    assert sorted(int(hit.id) for page in pages for hit in page.hits) == list(range(25))
    results = things.find(Typed("stone", size=2, sort=[("size", "desc")], facets={"kind": 5}, stats=["size"]))
    assert [hit.id for hit in results.hits] == ["24", "23"]
    assert results.aggregations["kind"]["buckets"] == [
        {"key": "even", "doc_count": 13},
        {"key": "odd", "doc_count": 12},
    ]
    assert results.aggregations["stats:size"] == {"count": 25, "min": 0, "max": 24, "avg": 12, "sum": 300}


PIECES = [
    *"\"“”「」-−+*?:()[]\\/'’.#^~ \n\0",
    "  ",
    "AND",
    "cat",
    "catt",
    "c++",
    "图书",
    "館",
    "tu",
    "İ",
    "\u0301",
    "7",
]


def test_no_input_is_an_error(collect):
    synonyms = ["图书, cat 7", "c++ => tu"]
    things = collect("cat 图书馆", {"title": "C++ 7", "body": "tu"}, synonyms=synonyms, suggest=["title"])
    chance = random.Random(1)
    texts = ["".join(chance.choices(PIECES, k=chance.randint(1, 14))) for _ in range(150)]
    longest = limits.QUERY_CHARS
    texts += ["a" * longest, "a " * (longest // 2), '"a"' * (longest // 3), "-b " * (longest // 3), "\ud800"]
    texts += ["".join(map(chr, range(0x4E00, 0x4E00 + longest))), " ".join(f"x{n}" for n in range(210))]
    chinese = texts[-2][: longest - 2]
    texts += [
        f'"{chinese}"',
        f"-{chinese}",
        "xian " * (longest // 5),
        "a-b " * (longest // 4),
        "cat 7 " * 150,
    ]
    for text in texts:
        things.suggest(text)
    assert sum(things.search(text).total for text in texts) > 20
    with pytest.raises(BadInput, match="characters"):
        things.search("a" * (longest + 1))


@settings(derandomize=True, deadline=None, max_examples=400, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.characters(), max_size=25).map("".join))
def test_parsed_words_are_in_order_and_lead_back_to_the_input(text):
    typed = parse(text)
    assert all(all(words) and words for words in (*typed.phrases, *typed.excluded))
    spans = [word.span for word in typed.words]
    assert spans == sorted(spans)
    for word in typed.words:
        again = parse(text[slice(*typed.original(word))])
        assert "".join(word.parts) in "".join(again.parts)
