"""The table of figures in docs/performance.md, and that in capacity.md. A module replaces only its rows."""

import platform
import re
import subprocess
from datetime import UTC, datetime
from pathlib import Path

import psutil

from benchmarks.harness import chart
from benchmarks.harness.processes import CORES
from benchmarks.harness.rows import COLUMNS, Row

DOCS = Path(__file__).parents[2] / "docs"
GENERATED = re.compile(r"(?<=<!-- results -->\n).*(?=<!-- end of results -->)", re.DOTALL)


def record(area: str, rows: list[Row], docs: Path = DOCS) -> None:
    page = docs / ("capacity.md" if area.startswith("capacity") else "performance.md")
    text = page.read_text()
    lines = [line for line in GENERATED.search(text)[0].splitlines() if line.startswith("|")]
    table = [tuple(cell.strip() for cell in line[1:-1].split("|")) for line in lines[2:]]
    table = [cells for cells in table if cells[0] != area] + [row.cells(area) for row in rows]
    table.sort(key=lambda cells: cells[0])
    rule = ("---", "---", "--:", "---", "--:", "--:", "---", "---")
    results = "\n".join([_hardware(), "", *map(line_of, [COLUMNS, rule, *table]), ""])
    page.write_text(GENERATED.sub(lambda _: results, text))
    bars = [
        chart.Bar(path.strip("*"), peer, float(ratio.rstrip("×").replace(",", "")))
        for _, path, _, peer, _, ratio, *_ in table
        if path.startswith("**") and ratio
    ]
    if bars:
        page.with_suffix(".svg").write_text(chart.draw(bars))


def line_of(cells: tuple[str, ...]) -> str:
    return f"| {' | '.join(cells)} |"


def _hardware() -> str:
    model = re.search(r"Model name: +(\w.*)", subprocess.check_output(["lscpu"], text=True))
    processor = f"{model[1]}, {platform.machine()}" if model else platform.machine()
    return (
        f"Last run on {datetime.now(UTC):%Y-%m-%d}: {len(CORES)} cores ({processor}), "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, Linux, Python {platform.python_version()}."
    )
