import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inkseek.errors import BadInput
from inkseek.schema.coercion import typed_values
from inkseek.schema.dates import bound_millis, from_millis, to_millis
from inkseek.schema.inference import Inference
from inkseek.schema.paths import flatten, project, values

KEYS = st.sampled_from(["a", "b", "a.b"])
LEAVES = st.sampled_from([None, True, 7, 7.9, 2**70, "8", "x", "2020-01-31"])
VALUES = st.recursive(
    LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner), max_leaves=5
)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.dictionaries(KEYS, VALUES), max_size=4))
def test_every_value_of_an_admitted_document_is_indexed(sources):
    inference, admitted = Inference({}), []
    for source in sources:
        before = dict(inference.fields)
        try:
            inference.admit(source)
            admitted.append(source)
        except BadInput:
            assert inference.fields == before
    for source in admitted:
        typed = typed_values(inference.fields, source)
        for path, found in flatten(source).items():
            assert len(typed[path]) == len(found)
            assert values(source, path) == found


def test_projection_follows_dotted_paths_through_lists():
    source = {"title": "x", "cast": [{"name": "a", "age": 1}, {"age": 2}], "year": 0}
    assert project(source, ["cast.name", "y*"]) == {"cast": [{"name": "a"}], "year": 0}
    assert project(source, ["cast"], ["*.age"]) == {"cast": [{"name": "a"}, {}]}


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2024-03-01", "2024-03-01T00:00:00.000Z"),
        ("2024/3/1 8:05", "2024-03-01T08:05:00.000Z"),
        ("2024-03-01T08:00:00.123456789+08:00", "2024-03-01T00:00:00.123Z"),
        ("1902", "1902-01-01T00:00:00.000Z"),
        (86_400_000, "1970-01-02T00:00:00.000Z"),
    ],
)
def test_dates_are_read_in_utc(text, moment):
    assert from_millis(to_millis(text)) == moment


def test_an_upper_bound_takes_in_its_whole_day():
    assert from_millis(bound_millis("2024-03-01", round_up=True)) == "2024-03-01T23:59:59.999Z"
    start = bound_millis("now-7d/d")
    assert start % 86_400_000 == 0
    assert 7 <= (time.time() - start / 1000) / 86_400 < 8.01
