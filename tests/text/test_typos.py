import pytest
from hypothesis import given, settings, strategies
from rapidfuzz.distance import OSA

from inkseek.text import typos

WORD = strategies.text("abc", min_size=3, max_size=9)


@pytest.mark.parametrize(
    ("typed", "likelier", "other"),
    [
        ("form", "from", "farm"),
        ("ocur", "occur", "our"),
        ("planr", "plane", "plank"),
        ("bart", "bark", "cart"),
    ],
)
def test_likely_slips_cost_less(typed, likelier, other):
    assert typos.cost(typed, likelier) < typos.cost(typed, other)


@settings(derandomize=True, deadline=None, max_examples=500)
@given(WORD, WORD)
def test_a_cost_is_about_one_a_typo_within_the_allowance(typed, word):
    edits, cost = OSA.distance(typed, word), typos.cost(typed, word)
    if edits > (len(typed) >= 4) + (len(typed) >= 8):
        assert cost is None
    else:
        assert edits * typos.LEAST <= cost <= edits * 2
