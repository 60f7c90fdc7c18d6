"""`python -m benchmarks`: run the modules, and record their rows."""

import signal
import sys
import time
import traceback
from importlib import import_module
from pathlib import Path

import click

from benchmarks.harness import Bench, Row, report

HERE = Path(__file__).parent
AREAS = sorted(file.stem for file in HERE.glob("[a-z]*.py"))
ON_REQUEST = {"soak"}  # too long for every run


@click.command()
@click.argument("areas", nargs=-1, type=click.Choice(AREAS))
@click.option("--quick", is_flag=True, help="Only show that it runs: small samples, and nothing is recorded.")
@click.option(
    "--large", is_flag=True, help="Ten times the usual number of articles, recorded in rows of their own."
)
@click.option(
    "--data",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    default=HERE.parents[1] / "shared" / "data",
    help="The folder of the data sets that docs/performance.md lists.",
)
@click.option("--minutes", default=60.0, show_default=True, help="Give up on a module after this long.")
def main(areas: tuple[str, ...], quick: bool, large: bool, data: Path, minutes: float) -> None:
    """Measure Inkseek beside its peers, in the given areas or in all."""
    signal.signal(signal.SIGALRM, _give_up)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers are stopped
    failed = []
    with Bench(data, quick=quick, large=large) as bench:
        for area in areas or [area for area in AREAS if area not in ON_REQUEST]:
            rows, finished = _measure(area, bench, minutes)
            if not finished:
                failed.append(area)
                rows.append(Row("Modules that ran to their end", 0, at_least=1))
            if not quick:
                report.record(f"{area}, large" if large else area, rows)
    if failed:
        sys.exit(f"Did not finish: {', '.join(failed)}")


def _measure(area: str, bench: Bench, minutes: float) -> tuple[list[Row], bool]:
    """A module's rows, as far as it got, and whether that was its end."""
    rows, started = [], time.monotonic()
    signal.alarm(round(minutes * 60))
    try:
        for row in import_module(f"benchmarks.{area}").run(bench):
            print(report.line_of(row.cells(area)), flush=True)
            rows.append(row)
    except Exception:
        traceback.print_exc()
        return rows, False
    finally:
        signal.alarm(0)
        print(f"{area} took {time.monotonic() - started:.0f} s", file=sys.stderr)
    return rows, True


def _give_up(*_: object) -> None:
    raise RuntimeError("Out of time")


if __name__ == "__main__":
    main()
