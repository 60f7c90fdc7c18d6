"""Writes the figures: all of them to results.md, and the headline ones to the manual and the READMEs."""

import platform
import re
import subprocess
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.harness import chart
from benchmarks.harness.processes import CORES
from benchmarks.harness.rows import COLUMNS, Row

ROOT = Path(__file__).parents[2]
GENERATED = re.compile(r"(?<=<!-- results -->\n).*(?=<!-- end of results -->)", re.DOTALL)
RULE = ("---", "---", "--:", "---", "--:", "--:", "---", "---")
# In a README, `<!-- a row's path | its peer -->` stands before that row's ratio.
QUOTED = re.compile(r"(<!-- ([^|>]+) \| ([^>]+) -->)[\d.,]*\d")
SPEEDS = ("req/s", "s")


class Line(NamedTuple):
    area: str
    path: str
    ours: str
    peer: str
    theirs: str
    ratio: str
    target: str
    result: str


def record(area: str, rows: list[Row], root: Path = ROOT) -> None:
    """An area replaces only its own rows."""
    page = root / ("docs/capacity.md" if area.startswith("capacity") else "benchmarks/results.md")
    known = [line for line in GENERATED.search(page.read_text())[0].splitlines() if line.startswith("|")]
    table = [Line(*(cell.strip() for cell in line[1:-1].split("|"))) for line in known[2:]]
    table = [line for line in table if line.area != area] + [Line(*row.cells(area)) for row in rows]
    table.sort(key=lambda line: line.area)
    _write_table(page, [COLUMNS, RULE, *table])
    if headlines := [
        line._replace(path=line.path.strip("*")) for line in table if line.path.startswith("**")
    ]:
        _summarise(headlines, root)


def line_of(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _summarise(headlines: list[Line], root: Path) -> None:
    _write_table(root / "docs/performance.md", [cells[1:] for cells in (COLUMNS, RULE, *headlines)])
    ratios = {(line.path, line.peer): line.ratio.rstrip("×") for line in headlines}
    bars = [
        chart.Bar(line.path, line.peer, float(ratios[line.path, line.peer].replace(",", "")))
        for line in headlines
        if line.ratio and line.ours.partition(" ")[2] in SPEEDS
    ]
    if bars:
        (root / "docs/performance.svg").write_text(chart.draw(bars))

    def renewed(quoted: re.Match[str]) -> str:
        return quoted[1] + ratio if (ratio := ratios.get((quoted[2], quoted[3]))) else quoted[0]

    for readme in root.glob("README*.md"):
        readme.write_text(QUOTED.sub(renewed, readme.read_text()))


def _write_table(page: Path, table: Sequence[Sequence[str]]) -> None:
    results = "\n".join([_hardware(), "", *map(line_of, table), ""])
    page.write_text(GENERATED.sub(lambda _: results, page.read_text()))


def _hardware() -> str:
    model = re.search(r"Model name: +(\w.*)", subprocess.check_output(["lscpu"], text=True))
    processor = f"{model[1]}, {platform.machine()}" if model else platform.machine()
    return (
        f"Last run on {datetime.now(UTC):%Y-%m-%d}: {len(CORES)} cores ({processor}), "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, Linux, Python {platform.python_version()}."
    )
