import pickle
import re
from pathlib import Path

import pytest
from babel.messages.extract import DEFAULT_KEYWORDS, extract_from_dir
from babel.messages.pofile import read_po

import inkseek
from inkseek.errors import BadInput
from inkseek.messages import Message, translate

SOURCE = Path(inkseek.__file__).parent
PLACEHOLDER = re.compile(r"%\(\w+\)s|\{\w+[^{}]*\}")


def marked(folder, keywords=DEFAULT_KEYWORDS):
    found = extract_from_dir(folder, [("**.py", "python"), ("**/templates/**", "jinja2")], keywords=keywords)
    return {message[:2] if isinstance(message, tuple) else message for _, _, message, *_ in found}


def messages(folder):
    return marked(SOURCE / folder, {"Message": None})


@pytest.mark.parametrize("part", ["admin", "site"])
def test_the_chinese_catalogue_has_exactly_the_marked_text(part):
    folder = SOURCE / "web" / part
    for_readers = messages("comments") | messages("web/site")
    used = marked(folder) | (for_readers if part == "site" else messages(".") - for_readers)
    translated = {
        message.id: message.string
        for file in folder.glob("locales/zh/*.po")
        for message in read_po(file.read_text().splitlines())
        if message.id and message.string
    }
    assert translated.keys() == used
    for english, chinese in translated.items():
        assert set(PLACEHOLDER.findall(str(english))) == set(PLACEHOLDER.findall(str(chinese)))


def test_a_message_is_translated_with_its_cause_after_a_trip_between_processes():
    cause = BadInput(Message("{name} is empty.", name="{a}.png"))
    error = pickle.loads(pickle.dumps(BadInput(Message("Line {line}: {cause}", line=3, cause=cause))))
    chinese = {"{name} is empty.": "{name} 是空的。", "Line {line}: {cause}": "第 {line} 行：{cause}"}
    assert str(error) == "Line 3: {a}.png is empty."
    assert translate(error, chinese.get) == "第 3 行：{a}.png 是空的。"
