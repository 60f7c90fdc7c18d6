from xml.etree import ElementTree

from benchmarks.harness import Row, report


def test_an_area_replaces_its_own_rows_and_a_miss_is_shown(tmp_path):
    page = tmp_path / "performance.md"
    page.write_text("Before\n<!-- results -->\n<!-- end of results -->\nAfter\n")
    report.record("pages", [Row("Old row", 1)], tmp_path)
    report.record("search", [Row("Q & A", 2, "ms", peer="Other", theirs=9, times=2, headline=True)], tmp_path)
    report.record("pages", [Row("Page", 12345, "req/s", peer="nginx", theirs=50000, times=1 / 3)], tmp_path)

    lines = page.read_text().splitlines()
    assert (lines[0], lines[-1]) == ("Before", "After")
    assert lines[-4:-2] == [
        "| pages | Page | 12,300 req/s | nginx | 50,000 req/s | 0.247× | ≥ 0.333× | **missed** |",
        "| search | **Q & A** | 2 ms | Other | 9 ms | 4.5× | ≥ 2× | met |",
    ]
    assert "Old row" not in page.read_text()
    labels = set(ElementTree.parse(tmp_path / "performance.svg").getroot().itertext())
    assert {"Q & A", "4.5×"} <= labels
    assert "Page" not in labels
