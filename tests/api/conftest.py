import pytest

from tests.api.support import FILMS, Api


@pytest.fixture
def anyone(client):
    return Api(client)


@pytest.fixture
def writer(app, client):
    return Api(client, app.keys.create("write"))


@pytest.fixture
def films(app):
    films = app.collection("films").create(public=True, weight="votes")
    films.add(FILMS)
    return films
