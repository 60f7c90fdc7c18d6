import pytest
from werkzeug.test import Client

from inkseek.web.factory import create_app
from tests.api.support import FILMS, Api, forwarding_to


@pytest.fixture(params=["create_app", "serve"])
def client(request, app, serve):
    """Every test of the API runs against the Flask app, and against the real server."""
    if request.param == "serve":
        return Client(forwarding_to(serve().url))
    return create_app(app).test_client()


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
