from itertools import count

import pytest


@pytest.fixture
def collect(app):
    """Makes a collection of documents, or of titles, whose ids are a, b, c..."""
    numbers = count()

    def make(*documents, **options):
        collection = app.collection(f"things{next(numbers)}")
        collection.create(**options)
        sources = [{"title": each} if isinstance(each, str) else each for each in documents]
        for id, source in zip("abcdefghijklmnopqrstuvwxyz", sources, strict=False):
            collection.put(id, source, wait=False)
        collection.wait()
        return collection

    return make
