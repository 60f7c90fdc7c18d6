"""What a person types, and what it finds."""

from html import unescape

import pytest

from inkseek.errors import BadInput
from tests.suggest.support import marked, texts


def weighted(**votes):
    return [{"title": title.replace("_", " "), "votes": count} for title, count in votes.items()]


def test_groups_rank_before_weight(collection):
    things = collection(*weighted(Mango=1, Mangoes=2, Mangosteen=3, Ripe_mango=4, 满够=5, Tango=6, Kiwi=7))
    assert texts(things, "mango") == ["Mango", "Mangosteen", "Mangoes", "Ripe mango", "满够"]


def test_weights_may_be_fractions_negative_or_missing(collection):
    things = collection(*weighted(aa=-2, ab=0.5, ac=7, ad=-0.5), "ae")
    assert [(each.text, each.weight) for each in things.suggest("a")] == [
        ("ac", 7), ("ab", 0.5), ("ae", 0), ("ad", -0.5), ("aa", -2),
    ]  # fmt: skip


def test_equal_texts_collapse_unless_fields_are_asked_for(collection):
    things = collection(
        *({"id": year, "title": "Dune", "year": year, "votes": year} for year in (1984, 2021))
    )
    assert [(each.id, each.fields) for each in things.suggest("du")] == [("2021", None)]
    assert [each.fields for each in things.suggest("du", fields=["year"])] == [{"year": 2021}, {"year": 1984}]


def test_each_value_of_each_field_is_suggested(collection):
    film = {"title": "Big", "cast": ["Tom Hanks", "Robert Loggia"], "studio": {"name": "Tomcat"}}
    things = collection(film, suggest=["title", "cast", "studio.name"])
    assert set(texts(things, "tom")) == {"Tom Hanks", "Tomcat"}
    assert marked(things, "logg") == ["Robert [Logg]ia"]


def test_spellings_fold_and_the_original_is_marked(collection):
    expected = {
        "cafe": "🍜 [Café] 里的牛肉面",
        "牛肉麵": "🍜 Café 里的[牛肉面]",
        "🍜": "[🍜] Café 里的牛肉面",
        "hdmi2接": "[ＨＤＭＩ２接]口",
        "软件": "[軟件]測試",
        "strass": "[Straß]e",
        "dont p": "[Don’t P]anic",
        "spider man": "[Spider-Man] 2",
        "spiderma": "[Spider-Ma]n 2",
        "ПРИВ": "[Прив]ет",
        "タワ": "東京[タワ]ー",
        "날씨": "서울 [날씨]",
        "istio服": "用 [Istio 服]务",
        "select": "Styling &lt;[select]&gt; &amp; more",
        "c++": "[C++] tips",
        "c#": "[C#] tips",
        ".ne": "Hosting .[NE]T",
    }
    titles = {each.replace("[", "").replace("]", "") for each in expected.values()}
    things = collection(*map(unescape, titles))
    assert {typed: marked(things, typed)[0] for typed in expected} == expected


def test_a_space_finishes_a_word(collection):
    things = collection(*weighted(Car=1, Car_wash=2, Carpet=3, Old_car=4))
    assert texts(things, "car ") == ["Car", "Car wash", "Old car"]


def test_long_texts_and_long_input(collection):
    common = "a rather long beginning that two of these titles have in common, and which goes on "
    things = collection(common + "north", common + "south", "长" * 30 + "江", "长" * 30 + "城")
    assert marked(things, common + "so")[0] == f"[{common}so]uth"
    assert texts(things, "south") == [common + "south"]
    assert texts(things, "长" * 30 + "城") == ["长" * 30 + "城"]
    assert texts(things, "chang" * 30 + "jiang") == ["长" * 30 + "江"]


def test_pinyin_in_all_its_forms(collection):
    expected = {
        "chongqing": "[重庆]小面",
        "chong qing x": "[重庆小]面",
        "Chong'Qing": "[重庆]小面",
        "cqxm": "[重庆小面]",
        "chongqingxm": "[重庆小面]",
        "cqxiaomian": "[重庆小面]",
        "chqx": "[重庆小]面",
        "重qi": "[重庆]小面",
        "重慶xm": "[重庆小面]",
        "chongg": "[重构]之道",
        "xiamen": "[厦门]轮渡",
        "gudianyinyue": "[古典音乐]",
        "changcheng": "[长城]徒步",
        "tushuguan": "周末去[图书馆]看书",
        "tsg": "周末去[图书馆]看书",
        "lvcha": "[绿茶]",
        "lǜchá": "[绿茶]",
        "lu:4cha2": "[绿茶]",
        "lvch": "[绿茶]",
        "nvzj": "[女主角]",
        "celue": "[策略]",
        "redishuancun": "[Redis 缓存]",
        "redis hc": "[Redis 缓存]",
        "jiyiti": "[記憶體]",
    }
    things = collection(*{each.replace("[", "").replace("]", "") for each in expected.values()})
    assert {typed: marked(things, typed)[:1] for typed in expected} == {
        typed: [text] for typed, text in expected.items()
    }


def test_a_break_settles_an_ambiguous_split(collection):
    things = collection("方案评审", "反感情绪")
    assert set(texts(things, "fangan")) == {"方案评审", "反感情绪"}
    assert texts(things, "fang an") == ["方案评审"]
    assert texts(things, "fan'gan") == ["反感情绪"]


def test_a_character_has_each_of_its_readings_but_no_homophones(collection):
    things = collection("行", "公式", "攻势", "女", "怒")
    assert texts(things, "xing") == texts(things, "hang") == ["行"]
    assert texts(things, "公式") == texts(things, "公s") == ["公式"]
    assert texts(things, "nü") == ["女"]


def test_typos(collection):
    things = collection("The Godfather", "Star Wars", "Casablanca", "Cats", "Привет мир")
    assert texts(things, "приве мир") == ["Привет мир"]
    assert marked(things, "godfahter") == ["The [Godfather]"]
    assert texts(things, "godfaht") == ["The Godfather"]  # unfinished
    assert (
        texts(things, "satr wa") == texts(things, "star wras") == texts(things, "sttar warz") == ["Star Wars"]
    )
    assert texts(things, "kasablanka") == texts(things, "cxsxblan") == ["Casablanca"]
    assert texts(things, "превет") == ["Привет мир"]
    assert texts(things, "cts") == texts(things, "cxsxbla") == texts(things, "kasxblanka") == []


def test_the_likeliest_error_comes_first(collection):
    things = collection(*weighted(farm=30, from_=10, foam=20, dorm=40))
    assert texts(things, "form")[0].strip() == "from"


def test_a_dictionary(collection):
    def word(simplified, pinyin, votes, *definitions):
        return {"simplified": simplified, "pinyin": pinyin, "votes": votes, "definitions": list(definitions)}

    words = collection(
        word("你", "ni3", 50, "you (informal)"),
        word("夜", "ye4", 90, "night"),
        word("你好", "ni3 hao3", 10, "hello; hi"),
        word("好", "hao3", 99, "good", "(after a pronoun) hello"),
        word("吃", "chi1", 20, "to eat; to consume"),
        word("饭馆", "fànguǎn", 30, "eatery"),
        word("买", "mai3", 1, "to buy"),
        word("卖", "mai4", 2, "to sell"),
        word("单县", "Shan4 xian4", 1, "a county in Shandong"),
        suggest=["simplified", "definitions"],
    )
    expected = dict.fromkeys(["你好", "nihao", "nh", "ni3hao3", "nǐhǎo", "ni3 hao3", "hello", "hi"], "你好")
    expected |= {"ni": "你", "you": "你", "eat": "吃", "to eat": "吃", "fan4guan3": "饭馆"}
    expected |= {"mai": "卖", "mai3": "买", "mǎi": "买", "shan xian": "单县"}
    firsts = {
        typed: words.suggest(typed, fields=["simplified"])[0].fields["simplified"] for typed in expected
    }
    assert firsts == expected
    assert texts(words, "danx") == []  # its own reading replaces the derived one


def test_filters_hold_for_every_kind_of_match(collection):
    things = collection(
        {"title": "Marble", "tags": ["a", "b"], "size": 7, "new": True, "day": "2024-05-01T10:00:00Z"},
        {"title": "Marbles", "tags": ["b"], "size": 7.5, "new": False, "day": "2024-05-02T10:00:00Z"},
        {"title": "马车", "tags": ["c"]},
    )
    for only_marble in (
        ["tags:a"],
        ["tags.keyword:b", "size:7"],
        ["new:true"],
        ["day:2024-05-01"],
        ["title:Marble"],
    ):
        for typed in ("ma", "marbel", "marbles"):
            assert texts(things, typed, filters=only_marble) == ["Marble"], (typed, only_marble)
    assert texts(things, "ma", filters=["tags:c"]) == ["马车"]
    for nothing in (["tags:A"], ["tags:a", "tags:c"], ["colour:red"]):
        assert texts(things, "ma", filters=nothing) == []
    with pytest.raises(BadInput, match="size"):
        things.suggest("ma", filters=["size:large"])


def test_a_suggested_text_can_be_a_filter(collection):
    values = [
        "Big",
        "big",
        "Big!",
        "The Big",
        "(the) big; large",
        "$5",
        "重庆",
        "big " * 300,
        " ",
        7,
        "Spider-Man",
    ]
    things = collection(
        *({"title": f"Film {number}", "names": [value]} for number, value in enumerate(values)),
        suggest=["title", "names"],
    )
    for number, value in enumerate(values):
        assert texts(things, "fil", filters=[f"names:{value}"]) == [f"Film {number}"], value
    assert texts(things, "fil", filters=["names:BIG"]) == []


def test_refusals_name_the_cause(app, collection):
    things = collection("one")
    with pytest.raises(BadInput, match="size"):
        things.suggest("o", size=101)
    with pytest.raises(BadInput, match="longer"):
        things.suggest("o" * 1001)
    numbers = app.collection("numbers")
    numbers.create()
    numbers.add([{"value": 1}])
    with pytest.raises(BadInput, match="--suggest"):
        numbers.suggest("1")
