import pytest

from inkseek import limits
from tests.admin.author import NAME, PASSWORD, Author
from tests.support import publish


@pytest.fixture
def post(app, monkeypatch):
    """An article that takes comments, from readers who may be as quick as a test is."""
    monkeypatch.setattr(limits, "COMMENT_LEAST_SECONDS", 0)
    monkeypatch.setattr(limits, "COMMENTS_PER_MINUTE", 100)
    app.site.update(comments="moderated", titles={"en": "Leaves"})
    return publish(app, "Tea", "Steep it.", path="/tea/", wait=False)


@pytest.fixture
def owner(app, client):
    app.users.add(NAME, PASSWORD)
    owner = Author(client.application.test_client())
    owner.log_in()
    return owner
