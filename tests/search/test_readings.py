"""However people type a name, search and suggestions both find it."""

import pytest

from inkseek.app.collection_reader import CollectionReader
from inkseek.errors import BadInput, Unavailable
from inkseek.search.filters import equals
from inkseek.search.typed import Typed
from tests.search.support import found, ids, marked
from tests.support import publish


def brackets(html):
    return html.replace("<mark>", "[").replace("</mark>", "]")


@pytest.fixture
def check(collect):
    """Each input must find first the title that is given for it, marked as the brackets say."""

    def run(expected, *others, **options):
        titles = dict.fromkeys(each.replace("[", "").replace("]", "") for each in expected.values())
        things = collect(*others, *titles, suggest=["title"], **options)
        searched = {typed: things.search(typed) for typed in expected}
        assert {typed: each.hits and marked(each) for typed, each in searched.items()} == expected
        assert not any(each.hits[0].loose for each in searched.values())
        suggested = {typed: things.suggest(typed) for typed in expected}
        assert {typed: each and each[0].id for typed, each in suggested.items()} == {
            typed: each.hits[0].id for typed, each in searched.items()
        }
        assert all("<mark>" in each[0].highlight for each in suggested.values())
        return things

    return run


def at_both_doors(things, typed):
    searched, suggested = found(things.search(typed)), sorted(each.id for each in things.suggest(typed))
    assert searched == "".join(suggested), typed
    return searched


def test_words_in_any_order_with_gaps_and_typos(check):
    expected = {
        "samsung s7": "[Samsung] Galaxy [S7]",
        "s7 galaxy": "Samsung [Galaxy] [S7]",
        "s7 gal": "Samsung [Galaxy] [S7]",
        "s7 samsnug": "[Samsung] Galaxy [S7]",
        "sams s7": "[Samsung] Galaxy [S7]",
        "s7 samsun": "[Samsung] Galaxy [S7]",
        "card race": "[Cart] [race]",  # a word that another document has
    }
    check(expected, "Samsung Galaxy S8", "Card games")


def test_words_across_the_suggest_fields(collect):
    airports = collect(
        {"name": "Gatwick", "city": "London", "code": "LGW", "note": "south of Heathrow"},
        {"name": "Heathrow", "city": "London", "code": "LHR"},
        suggest=["name", "city", "code"],
        mappings={"properties": {"code": {"type": "keyword"}}},
    )
    for typed in ("london heathrow", "heathrow lond", "lhr heathrow", "londno heathrow"):
        assert [brackets(each.highlight) for each in airports.suggest(typed)] == ["[Heathrow]"], typed
        assert ids(airports.search(typed))[0] == "b"
    assert [each.fields for each in airports.suggest("london gat", fields=["code"])] == [{"code": "LGW"}]


def test_words_joined_or_split(check):
    expected = {
        "icecream": "[Ice cream] maker",
        "icecre": "[Ice cream] maker",
        "icecraem": "[Ice cream] maker",
        "note book": "[Notebook] stand",
        "note bo": "[Notebook] stand",
        "otter box": "[OtterBox] Defender",
        "defender box": "Otter[Box] [Defender]",
        "tmobile": "[T-Mobile] SIM",
        "usbc": "[USB-C] hub",
        "usb-c": "[USB]-[C] hub",
        "newyork": "[New York] map",
        "64 gb": "Card [64GB]",
        "500ml": "Flask [500 ml]",
        "55in tv": "[55-inch] [TV]",
        "iphone15promax": "[iPhone 15 Pro Max]",
    }
    check(expected, "Other box", "Card 32GB", "Flask 750 ml", "65-inch TV")


def test_a_word_after_an_elision(collect):
    things = collect("Commedia dell'arte", "Sull’Adda", "Artemis", suggest=["title"])
    assert at_both_doors(things, "arte") == "ac"
    assert at_both_doors(things, "adda") == "b"


def test_a_split_comes_before_a_correction_in_any_text(collect):
    things = collect({"title": "Notes", "body": "a sea horse"}, {"title": "More", "body": "seahouse"})
    results = things.search("seahorse")
    assert (ids(results), results.did_you_mean, marked(results, "body")) == ("a", None, "a [sea horse]")


@pytest.mark.parametrize("large", [0, 100])
def test_digits_and_long_unknown_words_find_nothing(collect, monkeypatch, large):
    monkeypatch.setattr("inkseek.suggest.index.LARGE", large)
    things = collect(
        "Invoice 48213", "Budget 2023", "Router AX3000", "Ice cream", "Icedream", suggest=["title"]
    )
    for typed in ("48218", "2024", "ax5000", "getElementsByClassNameNS", "abcdefghij" * 3):
        assert at_both_doors(things, typed) == ""
    assert at_both_doors(things, "icecream") == "d"


def test_chinese_with_gaps_and_as_pinyin(check):
    expected = {
        "杭州西湖": "[杭州]市[西湖]区",
        "西湖杭州": "[杭州]市[西湖]区",
        "杭州西": "[杭州]市[西]湖区",
        "北大": "[北]京[大]学",
        "hangzhouxihu": "[杭州]市[西湖]区",
        "xihu hangzhou": "[杭州]市[西湖]区",
        "杭州xihu": "[杭州]市[西湖]区",
        "hangzhouxih": "[杭州]市[西湖]区",
        "hangzhoux": "[杭州]市[西]湖区",
        "hangzou": "[杭州]市西湖区",
        "hangzouxifu": "[杭州]市[西湖]区",
        "hanzghou": "[杭州]市西湖区",
        "sanghai": "[上海]",
        "shenzheng": "[深圳]",
        "senzeng": "[深圳]",
        "shenzhne": "[深圳]",
        "shezhen": "[深圳]",
        "lanjin": "[南京]",
    }
    check(expected, "苏州市吴中区")


def test_an_apostrophe_narrows_pinyin(collect):
    things = collect("西安市", "咸阳市", "曹县", suggest=["title"])
    assert at_both_doors(things, "xi'an") == at_both_doors(things, "xi1an1") == "a"
    assert at_both_doors(things, "xian") == "abc"


def test_a_homophone_is_a_stated_correction(collect):
    things = collect("深圳市南山区", "数学公式", "球队的攻势", suggest=["title"])
    for typed, meant in {"深证": "深圳", "深证南山": "深圳南山"}.items():
        results, [suggestion] = things.search(typed), things.suggest(typed)
        assert (
            (ids(results), results.did_you_mean) == (suggestion.id, suggestion.did_you_mean) == ("a", meant)
        )
    assert at_both_doors(things, "公式") == "b"


def test_synonyms_and_hangul_in_mid_syllable(collect):
    things = collect("Television stand", "김치찌개", "된장국", "TV guide", suggest=["title"])
    things.configure(synonyms=["tv, television"])
    assert at_both_doors(things, "tv") == "ad"
    assert at_both_doors(things, "stand tv") == "a"
    for typed in ("ㄱ", "기", "김", "김ㅊ", "김치", "김치ㅉ", "찍"):
        assert "b" in at_both_doors(things, typed), typed
    assert at_both_doors(things, "되") == at_both_doors(things, "도") == "c"


def test_prefixes_keep_the_top_and_guesses_add_no_noise(collect):
    titles = {"Red dark wine": 9, "Red wine glass": 1, "Red vine": 99, "Bed wine": 99}
    things = collect(*({"title": t, "w": w} for t, w in titles.items()), suggest=["title"], weight="w")
    assert [each.text for each in things.suggest("red wine")] == ["Red wine glass", "Red dark wine"]


def test_a_whole_reading_or_sense_comes_first(collect):
    def word(text, reading, uses, *meanings):
        return {"word": text, "pinyin": reading, "uses": uses, "meanings": list(meanings)}

    words = collect(
        word("去", "qu4", 50, "to go", "last"),
        word("区", "qu1", 90, "area"),
        word("去年", "qu4 nian2", 99, "last year"),
        word("上去", "shang4 qu4", 99, "to go up"),
        word("北京", "Bei3 jing1", 5, "capital of China"),
        word("北京市", "Bei3 jing1 shi4", 9, "Beijing city"),
        suggest=["word", "meanings"],
        weight="uses",
    )
    expected = {"qu4": "a", "qù": "a", "qu": "b", "go": "a", "to go": "a", "last": "a", "beijing": "e"}
    assert {typed: ids(words.search(typed))[0] for typed in expected} == expected


def test_popularity_decides_among_equal_matches(collect):
    things = collect(
        {"title": "iPhone 7 Case", "sold": 1},
        {"title": "Apple iPhone 7 32GB Black", "sold": 20_000},
        {"title": "Cable", "text": "for the iPhone 7", "sold": 900_000},
        weight="sold",
    )
    assert ids(things.search("iphone 7")) == "bac"
    things.configure(popularity=0)
    things.wait()
    assert ids(things.search("iphone 7")) == "abc"
    with pytest.raises(BadInput, match="0 to 1"):
        things.configure(popularity=2)


def test_totals_facets_and_sorts_cover_only_whole_matches(collect):
    titles = ("Leather case", "Leather sofa", "Guitar case")
    things = collect(*({"title": title, "price": price} for price, title in enumerate(titles)))
    results = things.search("leather case", sort=["price:desc"], facets=["price"])
    assert (ids(results), results.total, len(results.aggregations["price"]["buckets"])) == ("a", 1, 1)


def test_looser_matches_follow_the_answers_to_a_question(collect):
    things = collect("Old apples", "Storing old green apples over winter", "Winter tyres", "Summer")
    question = "storing old green apples over winter"
    results = things.search(question)
    assert (results.total, [(hit.id, hit.loose) for hit in results.hits]) == (
        1,
        [("b", False), ("a", True), ("c", True)],
    )
    assert "".join(ids(things.search(question, offset=at, size=1)) for at in range(4)) == "bac"
    assert ids(things.search(question, sort=["_id"])) == "b"


def test_pages_are_slices_of_one_list_across_the_rescored_few(app):
    things = app.collection("things")
    things.add({"id": n, "body": ("red stone " if n % 3 else "stone red ") + "x " * n} for n in range(70))
    whole = [hit.id for hit in things.search("red stone", size=70).hits]
    assert whole[:3] == ["1", "2", "4"]
    assert [
        hit.id for at in range(0, 70, 8) for hit in things.search("red stone", offset=at, size=8).hits
    ] == whole


def test_preferred_documents_come_first(collect):
    things = collect({"title": "Istio", "lang": "zh"}, {"title": "Notes", "body": "istio", "lang": "en"})
    results = things.find(Typed("istio", prefer=[equals(things.definition, "lang", ["en"])]))
    assert (ids(results), results.total) == ("ba", 2)


@pytest.mark.parametrize("large", [0, 100])
def test_nothing_outside_a_keys_filter_is_found_or_changes_what_is(app, collect, monkeypatch, large):
    monkeypatch.setattr("inkseek.suggest.index.LARGE", large)
    secrets = ("Secret OtterBox merger", "深圳市南山区", "김치찌개", "Picnix")
    things = collect(
        {"title": "Picnic plans", "team": "staff"},
        *({"title": title, "team": "board"} for title in secrets),
        suggest=["title"],
    )
    staff = CollectionReader(app, things.name, ["team:staff"])
    for typed in (
        "merger secret",
        "se merger",
        "otter box",
        "mergre",
        "深证",
        "senzen",
        "shenzhennanshan",
        "김ㅊ",
    ):
        assert at_both_doors(things, typed) != ""
        assert (at_both_doors(staff, typed), staff.search(typed).did_you_mean) == ("", None)
    assert at_both_doors(staff, "picnix") == "a"  # as if no document had that word


def test_a_draft_is_in_no_reading(app):
    publish(app, "Secret merger plans", "x", status="draft")
    public = publish(app, "Secret garden plans", "the text")
    articles = app.collection("articles")
    articles.wait()
    for typed in ("plans merger", "mergre", "mergerplans"):
        assert articles.suggest(typed) == []
    [suggestion] = articles.suggest("plans secret", fields=["*"])
    assert (suggestion.url, "body" in suggestion.fields) == (public.url, False)


@pytest.mark.embedded
def test_prefixes_need_no_search_engine(app, collect, monkeypatch):
    things = collect("Samsung Galaxy S7", suggest=["title"])
    assert things.suggest_quickly("samsung s7", size=10, fields=()) is None
    assert len(things.suggest_quickly("sa", size=10, fields=())) == 1

    def fail(uid):
        raise Unavailable("down")

    monkeypatch.setattr(app.search_engine, "index", fail)
    assert [each.text for each in things.suggest("samsung gal")] == ["Samsung Galaxy S7"]


def test_the_likeliest_homophone_keeps_most_characters_and_is_the_commonest(collect):
    others = [f"{name}生镇" for name in "杜新天长永民云安乐福"]
    things = collect(*others, "深甽镇", "深圳市南山区", "深圳市福田区", suggest=["title"])
    assert things.search("深证").did_you_mean == things.suggest("深证")[0].did_you_mean == "深圳"


def test_two_words_of_a_text_joined_with_a_typo(collect):
    things = collect(
        {"title": "Gateways", "text": "Set a rate limit for each caller."},
        {"title": "Prices", "text": "The lime costs more than the going rate."},
    )
    for typed in ("ratelimt", "raetlimit", "caller ratelimt"):
        results = things.search(typed)
        assert ids(results) == "a", typed
        assert results.did_you_mean.endswith("rate limit")
    assert not things.search("costsgoign").hits  # these two never stand together


def test_a_last_word_is_completed_however_many_words_begin_so(collect):
    things = collect(*(f"inter{letter}x" for letter in "abcdefghijkl"), "interbyte", suggest=["title"])
    assert [things.search(typed).total for typed in ("inter", "interb", "interby")] == [13, 2, 1]


def test_a_word_that_had_no_correction_gets_one_when_its_document_comes(collect, monkeypatch):
    monkeypatch.setattr("inkseek.suggest.index.LARGE", 0)
    things = collect("Walnut", suggest=["title"])
    assert things.suggest_quickly("mandrain", size=10, fields=()) is None
    assert things.suggest("mandrain") == []
    things.put("b", {"title": "Mandarin"})
    assert [each.text for each in things.suggest_quickly("mandrain", size=10, fields=())] == ["Mandarin"]


def test_numbers_with_points_and_commas(check):
    expected = {
        "2.4 ghz": "Mouse [2.4GHz]",
        "1.5l": "Kettle [1.5 L]",
        "5000 btu": "Cooler [5,000 BTU]",
        "8,000 btu": "Heater [8000] [BTU]",
        "1635mm": "Lens [16-35mm]",
    }
    things = check(expected, "Mouse 4.2GHz", "Kettle 5.1 L", "Lens 16-50mm")
    for typed in ("2.4 mouse", "1.5l", "5000", "1635mm"):
        assert len(at_both_doors(things, typed)) == 1, typed
    assert at_both_doors(things, "15l") == ""


def test_a_typo_in_a_possessive(collect):
    things = collect("Women’s jacket", "Horning's Airport", suggest=["title"])
    assert at_both_doors(things, "womn jacket") == "a"
    assert at_both_doors(things, "hroning airport") == "b"


def test_an_ampersand_is_typed_as_and(collect):
    things = collect("Bang & Olufsen speaker", suggest=["title"])
    assert at_both_doors(things, "bang and olufsen") == "a"


def test_stems_near_a_typo_do_not_hide_the_word_that_was_meant(collect):
    others = ({"title": f"Crixas {n}", "w": 99} for n in range(30))  # their stem is crixa
    things = collect({"title": "Corixa", "w": 1}, *others, suggest=["title"], weight="w")
    assert [each.text for each in things.suggest("croixa")] == ["Corixa"]


def test_words_before_the_last_may_be_unfinished(check):
    expected = {"sam gal s7": "[Samsung] [Galaxy] [S7]", "mill landing": "[Miller] [Landing]"}
    things = check(expected, "Mill Road", "Router AX3000")
    assert things.suggest("ax3 router") == []


def test_pinyin_joined_to_letters_and_digits(check):
    expected = {
        "vivoshouji": "[vivo] 智能[手机]",
        "huaweimate60": "[华为] [Mate60] Pro",
        "ertongtxu": "[儿童]纯棉[T恤]",
        "xihulu15hao": "[西湖路15号]",
    }
    things = check(expected, "西湖路16号")
    assert at_both_doors(things, "xihulu17hao") == ""


def test_mixed_scripts_are_read_alike_in_a_large_collection(collect, monkeypatch):
    monkeypatch.setattr("inkseek.suggest.index.LARGE", 0)
    things = collect("iPhone 透明手机壳", suggest=["title"])
    for typed in ("iphnoe手机壳", "iphoneshoujike"):
        assert at_both_doors(things, typed) == "a", typed


def test_a_digit_after_several_syllables_is_a_number_before_it_is_a_tone(collect):
    things = collect("小米4手机", "小米5手机", "北京", suggest=["title"])
    assert at_both_doors(things, "xiaomi5") == "b"
    assert at_both_doors(things, "beijing1") == "c"


def test_a_slip_that_leaves_pinyin_with_as_many_syllables(collect):
    assert at_both_doors(collect("礼盒装", suggest=["title"]), "lihuzhuang") == "a"


def test_a_sense_after_a_note_passes_only_far_rarer_words(collect):
    things = collect(
        {"word": "时间", "uses": 900_000, "meanings": ["(concept of) time"]},
        {"word": "时候", "uses": 500_000, "meanings": ["time"]},
        {"word": "辰光", "uses": 10, "meanings": ["time"]},
        {"word": "那时", "uses": 999_000, "meanings": ["at that time"]},
        suggest=["word", "meanings"],
        weight="uses",
    )
    assert ids(things.search("time")) == "bacd"
