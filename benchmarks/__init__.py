"""Inkseek beside its peers. Each module here has `run(bench)`, which yields rows of docs/performance.md."""
