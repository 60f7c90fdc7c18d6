"""Small blogs to import, and a reader who follows their old links."""

import io
import json
from urllib.parse import unquote
from xml.sax.saxutils import escape

import lxml.html
from PIL import Image


def picture(colour="red"):
    file = io.BytesIO()
    Image.new("RGB", (120, 80), colour).save(file, "PNG")
    return file.getvalue()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def post(body="Some text.", **fields):
    head = "".join(f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in fields.items())
    return f"---\n{head}---\n{body}\n"


def wxr(*items, channel="", link="https://old.example"):
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<rss version="2.0" '
        'xmlns:content="http://purl.org/rss/1.0/modules/content/" '
        'xmlns:dc="http://purl.org/dc/elements/1.1/" '
        'xmlns:wp="http://wordpress.org/export/1.2/">'
        f"<channel><title>Old</title><link>{link}</link>{channel}{''.join(items)}</channel></rss>"
    )


def item(id, title, body="Some text.", link=None, extra="", meta=(), **fields):
    fields = {
        "post_id": id,
        "post_date": "2021-05-06 10:00:00",
        "post_date_gmt": "2021-05-06 02:00:00",
        "status": "publish",
        "post_type": "post",
    } | fields
    extra += "".join(f"<wp:{name}>{value}</wp:{name}>" for name, value in fields.items())
    for key, value in meta:
        extra += f"<wp:postmeta><wp:meta_key>{key}</wp:meta_key>"
        extra += f"<wp:meta_value>{value}</wp:meta_value></wp:postmeta>"
    return (
        f"<item><title>{escape(title)}</title><link>{link or f'https://old.example/?p={id}'}</link>"
        f"<content:encoded><![CDATA[{body}]]></content:encoded>{extra}</item>"
    )


def ghost(*posts, **tables):
    usual = {"type": "post", "status": "published", "published_at": "2022-02-03T04:05:06.000Z"}
    rows = [usual | {"id": row["slug"], "title": row["slug"].title()} | row for row in posts]
    return json.dumps({"db": [{"meta": {"version": "5.0.0"}, "data": {"posts": rows, **tables}}]})


class Reader:
    def __init__(self, app, client):
        self._app = app
        self._client = client

    def get(self, url):
        """An old address may take one redirect, a permanent one."""
        reply = self._client.get(url)
        if reply.status_code in (301, 308):
            reply = self._client.get(reply.location)
        assert reply.status_code == 200, f"{url} answered {reply.status_code}"
        return reply

    def lands(self, url):
        return unquote(self.get(url).request.path)

    def title(self, url):
        return lxml.html.fromstring(self.get(url).text).find(".//h1").text_content().strip()

    def misses(self, url):
        return self._client.get(url).status_code == 404

    def article(self, title):
        [found] = [article for article in self._app.articles.all() if article.title == title]
        return found

    def body(self, title):
        return lxml.html.fragment_fromstring(self.article(title).html, create_parent=True)

    def texts(self, title, xpath):
        found = self.body(title).xpath(xpath)
        return [str(each) if isinstance(each, str) else each.text_content().strip() for each in found]

    def states(self):
        return {article.title: article.state for article in self._app.articles.all()}
