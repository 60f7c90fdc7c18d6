import pytest


@pytest.fixture
def collection(app):
    """`collection("a title", {"title": "another", "votes": 3})` is searchable when it is returned."""

    def make(*documents, suggest=("title",), weight="votes", **options):
        made = app.collection("things")
        made.create(suggest=list(suggest), weight=weight, **options)
        made.add([{"title": each} if isinstance(each, str) else each for each in documents])
        return made

    return make


@pytest.fixture
def as_if_large(monkeypatch):
    """A large collection corrects single words from the suggestion index's own vocabulary."""
    monkeypatch.setattr("inkseek.suggest.index.LARGE", -1)
