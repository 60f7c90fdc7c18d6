"""These tests run the default model, which the first of them downloads."""

import sys

import pytest

from benchmarks.harness.services import Service, new_database
from inkseek.processes import Job
from inkseek.semantic.model.files import folder_of, install
from inkseek.settings import DEFAULT_MODEL


@pytest.fixture(scope="session")
def installed_model(tmp_path_factory):
    data = tmp_path_factory.mktemp("model")
    job = Job(install, data, DEFAULT_MODEL)
    job.outcome.result()
    job.stop()
    return folder_of(data, DEFAULT_MODEL)


@pytest.fixture(scope="session")
def pgvector():
    with Service("pgvector", PYTHON=sys.executable) as server:
        yield server


@pytest.fixture
def settings(request, make_settings, setup, installed_model, tmp_path):
    overrides = {}
    if setup == "services":
        overrides["database_url"] = new_database(request.getfixturevalue("pgvector"), tmp_path.name[-30:])
    settings = make_settings(setup, **overrides)
    (settings.data / "models").mkdir()
    folder_of(settings.data, DEFAULT_MODEL).symlink_to(installed_model)
    return settings
