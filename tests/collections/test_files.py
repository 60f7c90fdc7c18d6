"""Files as people save them."""

import gzip
import io
import json
import os
import threading
from datetime import date, datetime

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inkseek import limits
from inkseek.collections.files import FileOptions, Spelling, read_file
from inkseek.errors import BadInput, InkseekError

TEAS = [{"id": 1, "name": "龙井, green", "price": 7.9}, {"id": 2, "name": "Earl Grey", "price": 1200}]
LINES = "".join(f"{json.dumps(tea, ensure_ascii=False)}\n" for tea in TEAS)
CSV = 'id,name,price\n1,"龙井, green",7.9\n2,Earl Grey,1200\n'
ROWS = [list(TEAS[0]), *(list(tea.values()) for tea in TEAS)]


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")

    def read(name, content, known=(), **options):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return [source for _, _, source in read_file(folder / name, FileOptions(**options), dict(known))]

    return read


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", LINES),
        ("a.json", LINES),
        ("a.txt", LINES),
        ("a.jsonl", "\ufeff\r\n" + LINES.replace("\n", "\r\n \r\n\ufeff")),
        ("a.jsonl", LINES.replace("\n", ",\n")),
        ("a.jsonl.gz", gzip.compress(LINES.encode())),
        ("download", gzip.compress(CSV.encode())),
        ("a.json", json.dumps(TEAS)),
        ("a.json", json.dumps(TEAS, indent=2)),
        ("a.json", json.dumps({"teas": TEAS}, indent=2)),
        ("a.json", "".join(json.dumps(tea, indent=2) for tea in TEAS)),
        ("a.json", json.dumps({"total": 2, "errors": [], "data": {"teas": TEAS}, "tags": ["a"]})),
        ("a.json", json.dumps(TEAS, indent=2).replace("}\n]", "},\n]")),
        ("a.json", f"Here it is:\n\n```json\n{json.dumps(TEAS, indent=2)}\n```\nEnjoy!"),
        ("a.json", '{"teas": [\n' + LINES.replace("\n", ",\n") + "]}"),
        ("a.jsonl", f"```\n{LINES}```"),
        ("a.csv", f"```csv\n{CSV}```\n"),
        ("a.md", "| id | name | price |\n|--:|---|---|\n| 1 | 龙井, green | 7.9 |\n| 2 | Earl Grey | 1200 |"),
        ("a.csv", CSV + "Total,,1207.9\n"),
        ("a.csv", CSV + ",合计：,9\n"),
        ("a.csv", CSV.replace("\n2,", "\nSubtotal,,7.9\n2,")),
        ("a.csv", CSV.replace("price\n", "price\n,,per box\n")),
        ("a.csv", CSV.replace("price\n", "price\n-,text,(EUR)\n")),
        ("a.csv", CSV.replace("price\n", "price\n编号,名称,价格\n")),
        (
            "a.xlsx",
            workbook(
                Teas=[["Teas"], [], *ROWS, ["Total", None, 1207.9]],
                Empty=[],
                Notes=[["Prices in euros"], ["Draft"]],
            ),
        ),
        ("download", workbook(Teas=[[], *([None, *row] for row in ROWS)])),
        ("A.CSV", "\ufeff" + CSV.replace("\n", "\r\n")),
        ("a.csv", CSV.replace("\n", "\r")),
        ("a.csv", "Teas of 2024,,\n,,\n\n" + CSV + ",,\n\n"),
        ("a.csv", "Teas\n" + CSV.replace("\n", ",,\n")),
        ("a.csv", CSV.replace("\n", ",,,,\n")),
        ("a.csv", "Tea,,Sale,\n" + CSV.replace("\n", ",\n").replace("price,", "price,note")),
        ("a.csv", CSV.replace("7.9", "$7.90").replace("1200", '"$1,200"')),
        ("a.csv", 'id, name, price\n1, "龙井, green", 7.9\n2, Earl Grey , "1,200"\n'),
        ("a.csv", "id;name;price\n1;龙井, green;7,9\n2;Earl Grey;1.200\n"),
        ("a.csv", "sep=|\nid|name|price\n1|龙井, green|7.9\nid|name|price\n2|Earl Grey|1200"),
        ("a.tsv", "id\tname\tprice\n1\t龙井, green\t7.9\n2\tEarl Grey\t1200\n"),
        ("a.txt", 'id\tname\tprice\n1\t"龙井, green"\t7.9\n2\tEarl Grey\t1200\n'),
    ],
    ids=lambda value: value if len(value) < 12 else "",
)
def test_every_form_gives_the_same_documents(read, name, content):
    assert read(name, content) == TEAS


def test_a_word_list_keeps_each_line_as_text(read):
    words = ["1984", "null", "well, well", '"quoted', "[sic]", "2020-01-01"]
    assert read("a.txt", "\n\n".join(words) + " \r\n") == [{"text": word} for word in words]
    assert read("a.json", json.dumps(words)) == [{"text": word} for word in words]
    assert read("a.txt", "the\t90\nof it\t7.5\n") == [
        {"text": "the", "weight": 90},
        {"text": "of it", "weight": 7.5},
    ]


def test_the_whole_of_a_column_decides_its_type(read):
    table = "title,zip,n,ok,on,code,no\n1984,02134,N/A,TRUE,31/01/2024,1e5,NA\n"
    table += "NA,90210,-3,false,01/02/2024,2e3,\n"
    assert read("a.csv", table) == [
        {"title": "1984", "zip": "02134", "ok": True, "on": "2024-01-31", "code": "1e5", "no": "NA"},
        {"title": "NA", "zip": "90210", "n": -3, "ok": False, "on": "2024-02-01", "code": "2e3"},
    ]
    assert read("a.csv", "id,v\n1.1,1.1\n1.10,1.10\n", {"v": "text"})[1] == {"id": "1.10", "v": "1.10"}
    assert read("a.csv", "id,name,,,\n1,x,,,\n") == [{"id": 1, "name": "x"}]
    assert read("a.csv", ",name\n0,x\n") == [{"column_1": 0, "name": "x"}]


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        *((day, "2024-01-31") for day in ("2024/1/31", "2024年1月31日", "31.01.2024", "31-Jan-2024")),
        *((day, "2024-01-31") for day in ("31st of January 2024", "Wed, Jan. 31, 2024", "JANUARY 31 2024")),
        ("1/31/2024 6:05 PM", "2024-01-31T18:05:00"),
        ("Wed, 31 Jan 2024 18:05:00 +0800", "2024-01-31T18:05:00+08:00"),
        ("Jan 31, 2024 at 12:05 am EST", "2024-01-31T00:05:00-05:00"),
    ],
)
def test_dates_as_people_type_them(read, cell, value):
    assert read("a.tsv", f"n\ton\n1\t{cell}\n2\t2023-05-06\n") == [
        {"n": 1, "on": value},
        {"n": 2, "on": "2023-05-06"},
    ]


@pytest.mark.parametrize("cells", [("$5", "€5"), ("31 Feb 2024",), ("1.2.10",), ("12 Elm 2024",), ("1$2",)])
def test_what_only_looks_like_numbers_or_dates_stays_as_typed(read, cells):
    assert read("a.csv", "\n".join(("v", *cells))) == [{"v": cell} for cell in cells]


def test_quotation_marks_in_plain_tsv_are_text(read):
    assert read("a.tsv", 'name\tn\n"Tall" Tales\t\\N\n"open\t2\n') == [
        {"name": '"Tall" Tales'},
        {"name": '"open', "n": 2},
    ]


def test_what_can_be_read_two_ways_is_asked_about(read):
    for table, option, spelling, value in [
        ("a;b\nx;1.234\n", "--decimal", Spelling(decimal=","), 1234),
        ("a,b\nx,01/02/2024\n", "--dates", Spelling(dates="mdy"), "2024-01-02"),
    ]:
        with pytest.raises(BadInput, match=f"Line 2.*'b'.*{option}"):
            read("a.csv", table)
        assert read("a.csv", table, spelling=spelling) == [{"a": "x", "b": value}]
    assert read("a.csv", "a;b\n0,5;1.234\n") == [{"a": 0.5, "b": 1234}]


@pytest.mark.parametrize("encoding", ["gbk", "utf-16", "utf-16-le"])
@pytest.mark.parametrize(("name", "text"), [("a.csv", CSV), ("a.json", json.dumps(TEAS, ensure_ascii=False))])
def test_another_encoding_must_be_named(read, encoding, name, text):
    with pytest.raises(BadInput, match="--encoding"):
        read(name, text.encode(encoding))
    assert read(name, text.encode(encoding), encoding=encoding) == TEAS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", LINES + "\n{broken\n" + LINES, "Line 4"),
        ("a.jsonl", '{"a": 1\n' + LINES, "Line 1"),
        ("a.jsonl", LINES + '{"a": "cut of', "Line 3"),
        ("a.jsonl", LINES + "[1]\n", "Line 3"),
        ("a.jsonl", LINES + '{"a":' * 100_000, "Line 3.*nested"),
        ("a.json", '[\n{"a": 1},\n{"a": }\n]', "Line 3"),
        ("a.json", '[\n{"a": 1},\n7\n]', "Line 3"),
        ("a.json", '[\n{"a": 1}', "Line 2"),
        ("a.json", '[\n{"a": 1},', "Line 2"),
        ("a.csv", 'a,b\n"two\nlines",1\nx,y,z\n1,2\n', "Line 4"),
        ("a.csv", 'a,b\n1,2\n"open,3\n4,5\n', "Line 3"),
        ("a.csv", "a,a\n1,2\n", "Line 1.*'a'"),
        ("a.txt", b"fine\n" * 50_000 + b"\xff\n", "line 50001.*--encoding"),
        ("a.txt.gz", gzip.compress(b"word\n" * 1000)[:-9], "gzip"),
        ("a.xlsx", b"PK\3\4\x14\0\0\0", "CSV"),
        ("a.csv", "", "no documents"),
    ],
    ids=lambda value: value if len(value) < 12 else "",
)
def test_a_bad_line_is_named(read, name, content, message):
    with pytest.raises(BadInput, match=message):
        read(name, content)


def test_an_array_is_read_across_chunks(read):
    many = [{"n": n, "text": "é" * 500} for n in range(3 * limits.MB // 3000)]
    assert read("a.json", json.dumps(many)) == many


def test_a_wrapped_list_may_be_larger_than_a_document(read, monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", 1000)
    monkeypatch.setattr(limits, "MB", 97)  # so that chunks end inside strings, numbers and NaN
    many = [{"n": n, "text": f'NaN, "{n}",]', "none": float("nan")} for n in range(500)]
    assert read("a.json", json.dumps({"name": "All", "movies": many})) == [
        each | {"none": None} for each in many
    ]


def test_one_document_with_a_list_stays_one_document(read):
    film = {"title": "Alien", "cast": [{"name": "Ripley"}], "big": 2**64}
    assert read("a.json", json.dumps(film, indent=2)) == [film]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", json.dumps({"pots": [{}], "teas": TEAS})),
        ("a.xlsx", workbook(pots=ROWS[:2], teas=ROWS)),
    ],
    ids=["json", "xlsx"],
)
def test_of_several_parts_one_must_be_chosen(read, name, content):
    for options in ({}, {"part": "cups"}):
        with pytest.raises(BadInput, match=r"pots, teas.*--part"):
            read(name, content, **options)
    assert read(name, content, part="teas") == TEAS


def test_a_workbooks_cells_keep_their_meaning(read):
    row = [
        "02134",
        1.234,
        0.1 + 0.2,
        True,
        date(2024, 2, 1),
        datetime.fromisoformat("2024-02-01 09:30"),
        1984,
    ]
    values = ["02134", 1.234, 0.3, True, "2024-02-01", "2024-02-01T09:30:00", "1984"]
    names = ["zip", "a", "b", "ok", "day", "at", "title"]
    assert read("a.xlsx", workbook(One=[names, row])) == [dict(zip(names, values, strict=True))]


def test_a_row_is_left_out_only_on_evidence_and_never_silently(read, tmp_path):
    assert len(read("a.csv", "name,founded\nShell,1907\nBP,1909\nTotal,1924\n")) == 3
    assert len(read("a.csv", "name,price\nWater,free\nTea,2\nBun,3\n")) == 3
    assert len(read("a.csv", 'name,text\nA,"Code:\n```\nx\n```"\nB,y\n')) == 2
    (file := tmp_path / "a.csv").write_text("name,weight\n,kg\nTea,2\nBun,3\nTotal,5\n")
    told = []
    assert [line for line, _, _ in read_file(file, FileOptions(), {}, notify=told.append)] == [3, 4]
    assert [text[:6] for text in told] == ["Line 2", "Line 5", "Ids we"]


@pytest.mark.parametrize(
    "lines",
    [
        '{"_id": "a1", "name": "Dune"}',
        '{"objectID": "a1", "name": "Dune"}',
        '{"_id": {"$oid": "a1"}, "name": "Dune"}',
        '{"uuid": "a1", "name": "Dune"}',
        '{"_index": "books", "_id": "a1", "_source": {"name": "Dune"}}',
        '{"hits": {"total": 1, "hits": [{"_id": "a1", "_source": {"name": "Dune"}}]}}',
        '{"index": {"_index": "books", "_id": "a1"}}\n{"name": "Dune"}',
        "objectID,name\na1,Dune",
    ],
)
@pytest.mark.embedded
def test_another_tools_ids_are_kept_so_that_appending_doubles_nothing(app, cli, tmp_path, lines):
    (file := tmp_path / "books").write_text(lines)
    cli("load", "books", file)
    cli("load", "books", file, "--append")
    stored = dict(app.collections.scan(app.collections.get("books")))
    assert {id: source["name"] for id, source in stored.items()} == {"a1": "Dune"}


def test_a_pipe_is_read_like_a_file(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[CSV.encode()]).start()
    assert [source for _, _, source in read_file(pipe, FileOptions(), {})] == TEAS


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.sampled_from(["a.csv", "a.tsv", "a.json", "a"]), st.text('{}[]":,;\t\n\r \0\\1.-aé', max_size=30))
def test_any_file_is_read_or_clearly_refused(read, name, content):
    try:
        assert all(isinstance(source, dict) for source in read(name, content))
    except InkseekError as error:
        assert error.status < 500


@pytest.mark.parametrize(
    ("rows", "names"),
    [
        ("A,,1\nB,,3\nTotal (2 items),,4", ["A", "B"]),
        ("A,x,1\nB,x,3\nx Total,,4\nC,y,5\ny Total,,5\nGrand Total,,9", ["A", "B", "C"]),
        ("A,,1\nB,,3\n本月合计,,4", ["A", "B"]),
        ("A,x,1\nB,y,3\nTotal Recall,z,4", ["A", "B", "Total Recall"]),
        ("A,,1\nTotal Recall,,3\nB,,2\nTotal,,6", ["A", "Total Recall", "B"]),
        ("A,,0\nB,,0\nTotal,,0", ["A", "B", "Total"]),
        ("Shirt,,M\nShoe,,42\nBoot,,44", ["Shirt", "Shoe", "Boot"]),
        ("A,,1\nB,,3\n\nSource: the census\n注：不含税", ["A", "B"]),
        ("A,,1\nNote: a novel\nB,,3\nC", ["A", "Note: a novel", "B", "C"]),
    ],
)
def test_subtotals_and_footnotes_are_told_from_documents(read, rows, names):
    assert [row["name"] for row in read("a.csv", f"name,kind,size\n{rows}\n")] == names


def test_a_film_called_total_recall_stays(read):
    assert len(read("a.csv", "title,year\nGhost,1990\nTotal Recall,1990\nHeat,1995\n")) == 3


def test_a_footnote_does_not_turn_ids_into_text(read):
    assert read("a.csv", CSV + "(2 rows)\nPrices may change\n") == TEAS


def test_text_that_is_guarded_against_excel_is_unwrapped(read):
    assert read("a.csv", 'name,zip\nA,="02134"\nB,="10001"\n')[1] == {"name": "B", "zip": "10001"}


@pytest.mark.parametrize(
    ("name", "content", "advice"),
    [
        ("a.csv", "1,Alien,1979\n2,Heat,1995\n", "Line 1 was taken for the header"),
        ("a.json", '{"name": "places", "features": [{"a": 1}, {"a": 2}]}', "--part features"),
        ("a.json", '{"a1": {"title": "A"}, "a2": {"title": "B"}}', "a list of objects"),
    ],
)
def test_a_doubtful_reading_is_explained(tmp_path, name, content, advice):
    (file := tmp_path / name).write_text(content)
    told = []
    assert len(list(read_file(file, FileOptions(), {}, notify=told.append))) == 1
    assert advice in told[0]


def test_a_bulk_files_actions_never_become_documents(read):
    assert read("a.jsonl", '{"index": {"_id": "2", "routing": "a"}}\n{"n": 1}\n') == [{"_id": "2", "n": 1}]
    with pytest.raises(BadInput, match="Line 3 deletes or updates"):
        read("a.jsonl", '{"index": {"_id": "2"}}\n{"n": 1}\n{"delete": {"_id": "2"}}\n')
