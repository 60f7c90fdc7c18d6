"""What a benchmark module needs: servers, data, load, and a row to report."""

from benchmarks.harness.bench import Bench
from benchmarks.harness.load import Load
from benchmarks.harness.rows import Row

__all__ = ["Bench", "Load", "Row"]
