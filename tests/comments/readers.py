"""Comments as a reader without scripts writes them."""

from lxml import html

from inkseek.comments.transfer import made_safe, merge
from tests.site.pages import read, texts


def fields_of(page):
    """A field may stand outside its form, and name it."""
    [form] = page.cssselect("#ink-comment-form")
    outside = {each.name: each.value for each in page.xpath("//input[@form='ink-comment-form']")}
    fields = dict(form.form_values()) | outside
    return form.action, fields | {"text": fields["text"].removeprefix("\n")}


def send(client, page, status=202, headers=None, **typed):
    """Fill in the form of a page, or of the page at an address. Gives the page that comes back."""
    action, fields = fields_of(read(client, page) if isinstance(page, str) else page)
    response = client.post(action, data=fields | typed, headers=headers)
    assert response.status_code == status, texts(html.fromstring(response.text), ".notice")
    assert "Set-Cookie" not in response.headers
    return html.fromstring(response.text)


def shown(client, url):
    return texts(read(client, url), ".comments li .prose")


def bring(app, article, comments):
    """Give an article comments as an import does."""
    with app.store.write() as transaction:
        merge(transaction, article.id, list(map(made_safe, comments)), None)
