PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready

.PHONY: run test lint bench lock

run: $(READY)
	$(BIN)/inkseek demo

test: $(READY) tests/node_modules .venv/elasticsearch8
	$(BIN)/python -m compileall -q src # or each of the servers that tests start may compile it anew
	$(BIN)/pytest -n auto $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(READY)
	$(BIN)/python -m compileall -q src # as installing it does
	$(BIN)/python -m benchmarks $(ARGS)

# Needs uv.
lock:
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --quiet -o requirements.lock

# Algolia's browser libraries and Hexo, for the tests that run them. Without npm, those tests are skipped.
tests/node_modules: tests/package-lock.json
	@if command -v npm >/dev/null; then npm ci --prefix tests --ignore-scripts --no-audit --no-fund; fi

.venv/elasticsearch8: tests/requirements-elasticsearch8.txt $(READY)
	$(BIN)/pip install --quiet --no-deps --upgrade --target $@ -r $<
	touch $@

$(READY): requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.lock
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@
