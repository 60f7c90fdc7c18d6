"""A small site with something in every corner, and ways to compare sites."""

import io

from msgspec.structs import replace
from PIL import Image
from sqlalchemy import select

from inkseek.store.backup.tables import tables_at
from inkseek.store.migrations import LATEST
from tests.support import publish


def fill(app):
    picture = io.BytesIO()
    Image.effect_noise((900, 700), 64).save(picture, "PNG")
    media = app.media.add("noise.png", picture.getvalue())
    app.site.update(titles={"en": "Tide tables", "zh": "潮汐表"})
    tides = publish(app, "Spring tides", f"![sea]({media.url})", path="/old/tides/", tags=["sea"], wait=False)
    publish(app, "大潮", "月亮与海。", lang="zh", translation_of=tides.id, wait=False)
    publish(app, "Secret draft", status="draft", wait=False)
    app.articles.save(replace(tides.as_input(), path="/tides/"), tides.id)
    app.users.add("ada", "a long enough password")
    boats = app.collection("boats").create(public=True, suggest=["name"])
    boats.add([{"id": "1", "name": "Sloop 单桅", "metres": 9.5}, {"id": "2", "name": "nul\x00l", "n": 2**62}])
    app.indexer.catch_up()
    return {
        "media": media.url,
        "picture": picture.getvalue(),
        "key": app.keys.create("write"),
        "id": tides.id,
    }


def contents(app):
    """Every row of every table, but for the log and the mark that makes indexes be rebuilt."""
    with app.store.read() as connection:
        return {
            table.name: sorted(
                repr({name: value for name, value in row.items() if name != "build"})
                for row in connection.execute(select(table)).mappings()
            )
            for table in tables_at(LATEST)
            if table.name != "changes"
        }


def assert_serves(client, made):
    """All that `fill` made is there, at the same addresses."""
    assert "Spring tides" in client.get("/tides/").text
    assert client.get("/old/tides/").location == client.get(f"/result/{made['id']}").location == "/tides/"
    assert client.get(made["media"]).data == made["picture"]
    assert client.get("/api/articles/_search?q=月亮").json["hits"]["total"]["value"] == 1
    assert client.get("/api/articles/_search?q=secret").json["hits"]["total"]["value"] == 0
    assert [each["id"] for each in client.get("/api/boats/_suggest?q=slo").json["suggestions"]] == ["1"]
    assert (
        client.get("/api/articles/_search", headers={"Authorization": f"Bearer {made['key']}"}).status_code
        == 200
    )
