"""Reading pages as a browser would."""

from datetime import UTC, datetime, timedelta
from io import BytesIO

import lxml.html
from PIL import Image

from tests.support import publish


def read(client, url, status=200, **options):
    response = client.get(url, **options)
    assert response.status_code == status, response.text[:500]
    return lxml.html.fromstring(response.text)


def texts(page, selector):
    return [" ".join(element.text_content().split()) for element in page.cssselect(selector)]


def attributes(page, selector, name="href"):
    return [element.get(name) for element in page.cssselect(selector)]


def publish_notes(app, count, **fields):
    """Note 1 to Note `count`, a day apart from 2 January 2020."""
    start = datetime(2020, 1, 1, 12, tzinfo=UTC)
    notes = [
        publish(app, f"Note {n}", "Some words.", publish_at=start + timedelta(days=n), wait=False, **fields)
        for n in range(1, count + 1)
    ]
    app.indexer.catch_up()
    return notes


def png(size=(8, 8)):
    data = BytesIO()
    Image.new("RGB", size, "green").save(data, "PNG")
    return data.getvalue()
