import pytest

from inkseek.importers.options import ImportOptions
from inkseek.importers.run import run_import
from tests.importers.blogs import Reader, write


@pytest.fixture
def move_in(app, tmp_path):
    """Writes files into the old blog's folder, and imports it."""

    def run(files, folder="blog", **options):
        return run_import(app, write(tmp_path / folder, files), ImportOptions(**options))

    return run


@pytest.fixture
def reader(app, client):
    return Reader(app, client)
