"""Ranges of text, whose bounds the embedded engine cuts short."""

import os
import random
import subprocess
import sys

import pytest

from tests.support import environment_of

KEYWORD = {"properties": {"code": {"type": "keyword"}}}
LAST = chr(0x10FFFF)


def test_long_bounds_give_what_comparing_each_value_does(app):
    chance = random.Random(1)
    beginnings = ["", "图" * 5, "a" * 11 + "\ud7ff", LAST * 4, "a" + LAST * 4, "https://shop.example/" * 6]

    def code(beginning):
        return beginning + "".join(chance.choices(f"ab图{LAST}", k=chance.randint(1, 8)))

    # More documents share the last beginning than are compared one by one.
    codes = [[code(each), code(each)] for each in beginnings * 20 + beginnings[-1:] * 1100]
    parts = app.collection("parts").create(mappings=KEYWORD)
    parts.add({"id": number, "code": each} for number, each in enumerate(codes))
    tests = {"gt": str.__gt__, "gte": str.__ge__, "lt": str.__lt__, "lte": str.__le__}
    for _ in range(60):
        values = sorted(
            chance.choice([code(chance.choice(beginnings)), chance.choice(codes[:120])[0]]) for _ in "12"
        )
        names = chance.choice(["gt", "gte"]), chance.choice(["lt", "lte"])
        bounds = dict(chance.sample(list(zip(names, values, strict=True)), chance.randint(1, 2)))
        expected = sum(
            any(all(tests[name](value, bound) for name, bound in bounds.items()) for value in each)
            for each in codes
        )
        assert parts.query({"query": {"range": {"code": bounds}}, "size": 0}).total == expected, bounds


MANY_LONG_RANGES = """
import resource
from inkseek.app import Inkseek
from inkseek.settings import load_settings

resource.setrlimit(resource.RLIMIT_AS, (3_000_000_000,) * 2)
with Inkseek(load_settings(None)) as app:
    parts = app.collection("parts")
    parts.query({"size": 0})
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    ranges = [{"range": {"code": {"gt": chr(0x4E00 + n) * 250, "lt": "龙" * 250}}} for n in range(12)]
    total = parts.query({"query": {"bool": {"filter": ranges}}}).total
    print(total, (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) // 1024)
"""


@pytest.mark.embedded
def test_long_bounds_take_little_memory(app, settings):
    app.collection("parts").create(mappings=KEYWORD).add([{"code": "龙" * n} for n in (249, 250, 251)])
    environment = os.environ | environment_of(settings)
    output = subprocess.check_output([sys.executable, "-c", MANY_LONG_RANGES], env=environment)
    total, megabytes = map(int, output.split())
    assert total == 1
    assert megabytes < 100
