from xml.etree import ElementTree

from benchmarks.harness import Row, report


def test_an_area_replaces_its_own_rows_and_headlines_reach_the_manual(tmp_path):
    results, manual = tmp_path / "benchmarks/results.md", tmp_path / "docs/performance.md"
    for page in (results, manual):
        page.parent.mkdir()
        page.write_text("Before\n<!-- results -->\n<!-- end of results -->\nAfter\n")
    readme = tmp_path / "README.md"
    readme.write_text(
        "Q & A is <!-- Q & A | Other -->1,000.5. Pages are <!-- Page | nginx -->7 times as fast."
    )
    report.record("pages", [Row("Old row", 1)], tmp_path)
    report.record("search", [Row("Q & A", 2, "s", peer="Other", theirs=9, times=2, headline=True)], tmp_path)
    report.record("pages", [Row("Page", 12345, "req/s", peer="nginx", theirs=50000, times=1 / 3)], tmp_path)

    lines = results.read_text().splitlines()
    assert (lines[0], lines[-1]) == ("Before", "After")
    assert lines[-4:-2] == [
        "| pages | Page | 12,300 req/s | nginx | 50,000 req/s | 0.247× | ≥ 0.333× | **missed** |",
        "| search | **Q & A** | 2 s | Other | 9 s | 4.5× | ≥ 2× | met |",
    ]
    assert "Old row" not in results.read_text()
    assert manual.read_text().splitlines()[6:-2] == ["| Q & A | 2 s | Other | 9 s | 4.5× | ≥ 2× | met |"]
    assert (
        readme.read_text()
        == "Q & A is <!-- Q & A | Other -->4.5. Pages are <!-- Page | nginx -->7 times as fast."
    )
    labels = set(ElementTree.parse(tmp_path / "docs/performance.svg").getroot().itertext())
    assert {"Q & A", "4.5×"} <= labels
    assert "Page" not in labels


def test_the_readmes_quote_the_manuals_figures():
    manual = (report.ROOT / "docs/performance.md").read_text().splitlines()
    rows = [[cell.strip() for cell in line[1:-1].split("|")] for line in manual if line.count("|") == 8]
    ratios = {(path, peer): ratio for path, _, peer, _, ratio, *_ in rows}
    for readme in ("README.md", "README.zh.md"):
        quoted = list(report.QUOTED.finditer((report.ROOT / readme).read_text()))
        assert quoted
        for each in quoted:
            assert each[0].removeprefix(each[1]) + "×" == ratios[each[2], each[3]]
