import json

import pytest

from inkseek.errors import BadInput
from inkseek.importers.report import Report, dumps, loads
from inkseek.messages import Message, translate

pytestmark = pytest.mark.embedded


def test_a_stored_report_can_still_be_translated():
    report = Report()
    with report.skipping("a.md"):
        raise BadInput(Message("Line {line}: {cause}", line=3, cause=BadInput(Message("it is {x}", x="{0}"))))
    report.count_unused("keys", "template", "toc", "toc")
    stored = loads(dumps(report))
    chinese = {"it is {x}": "它是 {x}", "Line {line}: {cause}": "第 {line} 行：{cause}"}
    assert translate(stored.skipped[0].detail, chinese.get) == "第 3 行：它是 {0}"
    assert stored == report
    assert "  toc (2), template (1)" in stored.lines()
    assert json.loads(report.as_json())["skipped"] == [{"source": "a.md", "detail": "Line 3: it is {0}"}]
