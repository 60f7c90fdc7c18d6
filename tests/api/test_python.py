from dataclasses import dataclass
from datetime import date

import pytest

import inkseek
from inkseek.errors import BadInput, NotFound

pytestmark = pytest.mark.embedded


@dataclass
class Tea:
    name: str
    picked: date


def test_a_data_folder_works_with_no_server_and_keeps_its_documents(tmp_path):
    with inkseek.open(tmp_path) as app:
        teas = app.collection("teas")
        ids = teas.add([{"id": 7, "name": "龙井", "notes": ("nutty",)}, Tea("Darjeeling", date(2024, 3, 20))])
        assert ids[0] == "7"
        assert [each.text for each in teas.suggest("longj")] == ["龙井"]
    with inkseek.open(tmp_path) as app:
        teas = app.collection("teas")
        [hit] = teas.search("darjeling").hits
        assert hit.source == {"name": "Darjeeling", "picked": "2024-03-20"}
        assert teas.query({"query": {"range": {"picked": {"gte": "2024"}}}}).total == 1
        assert teas.get(7)["notes"] == ["nutty"]
        assert (teas.delete(7), teas.delete(7), teas.count()) == (True, False, 1)


def test_mistakes_raise_errors_that_name_them(app):
    teas = app.collection("teas")
    with pytest.raises(NotFound, match="teas"):
        teas.search("x")
    with pytest.raises(BadInput, match="JSON"):
        teas.add([{"name": object()}])
    with pytest.raises(BadInput, match=r"'2'.*'grams'"):
        teas.add([{"id": 1, "grams": 5}, {"id": 2, "grams": "some"}, {"id": 3, "grams": 9}])
    assert teas.search().total == 2
    assert teas.search(filters="grams:9", sort="grams", fields="grams").hits[0].source == {"grams": 9}
