"""Other people's programs, against a real server."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import missing

pytestmark = pytest.mark.embedded


@pytest.mark.parametrize("name", ["elasticsearch8", "elasticsearch9", "opensearch"])
def test_a_program_written_for_elasticsearch(name, app, serve):
    environment = dict(os.environ)
    if name == "elasticsearch8":
        if not (folder := Path(sys.prefix) / name).exists():
            missing("Elastic's client 8 is not installed: run `make .venv/elasticsearch8`")
        environment["PYTHONPATH"] = str(folder)
    program = Path(__file__).with_name("elastic_program.py")
    command = [sys.executable, program, name, f"{serve().url}/api", app.keys.create("write")]
    run = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr


def test_schemathesis_finds_the_api_true_to_its_description(app, films, serve, tmp_path):
    # The collection is mostly a real one, so that requests get past the 404.
    (tmp_path / "schemathesis.toml").write_text(
        '[[operations]]\nexclude-path = "/{collection}"\nparameters = { "path.collection" = "films" }\n'
    )
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    command = [
        *(sys.executable, "-m", "schemathesis.cli", "run", f"{serve().url}/api/openapi.json"),
        *("--header", f"Authorization: Bearer {app.keys.create('write')}", "--checks", checks),
        *("--phases", "fuzzing", "--seed", "1", "--max-examples", os.environ.get("TEST_EXAMPLES", "8")),
        *("--suppress-health-check", "all", "--generation-database", "none"),
    ]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
