import os
import subprocess
import sys

import pytest

from inkseek.text import pinyin
from inkseek.text.fold import fold
from inkseek.text.pinyin import overrides

SCRIPT = """
import sys
from inkseek.text.pinyin import slug
print(slug("银行"), "pypinyin" in sys.modules)
"""


@pytest.mark.parametrize(
    ("title", "slug"),
    [
        ("重庆银行 音乐", "chong-qing-yin-hang-yin-yue"),
        ("重构与调参", "chong-gou-yu-tiao-can"),
        ("長大的著名女兒", "zhang-da-de-zhu-ming-nv-er"),
        ("用C++写 Café’s API！", "yong-cpp-xie-cafes-api"),
        ("Привет, мир", "привет-мир"),
        ("长" * 50, "-".join(["chang"] * 13)),
        ("!!!", ""),
    ],
)
def test_slugs(title, slug):
    assert pinyin.slug(title) == slug


def test_overrides_are_folded_or_they_would_never_apply():
    assert [word for word in overrides.WORDS | overrides.CHARACTERS if fold(word) != word] == []


@pytest.mark.parametrize(
    ("typed", "span"),
    [
        ("tushuguan", (3, 6)),
        ("tu shu g", (3, 6)),
        ("tshg", (3, 6)),
        ("图shu", (3, 5)),
        ("t u", None),
        ("书馆x", None),
    ],
)
def test_typed_pinyin_is_found_in_the_characters(typed, span):
    assert pinyin.find("周末去图书馆看书", pinyin.typed(typed)) == span


@pytest.mark.parametrize("writable", [True, False])
def test_processes_that_start_together_get_the_table_without_loading_pypinyin(tmp_path, writable):
    cache = tmp_path / "cache"
    if not writable:
        cache.touch()
    environment = os.environ | {"XDG_CACHE_HOME": str(cache)}
    command = [sys.executable, "-c", SCRIPT]
    processes = [subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) for _ in range(2)]
    assert [process.communicate()[0].split() for process in processes] == [[b"yin-hang", b"False"]] * 2
    assert len(list(tmp_path.glob("cache/inkseek/*.marisa"))) == writable
