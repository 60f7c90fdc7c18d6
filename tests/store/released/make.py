"""Wrote the files beside it. It runs on the first release (e6126fa) only: `python make.py FOLDER`."""

# These are the first release's modules, and some have been renamed since.
# isort: skip_file

import io
import json
import shutil
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path

import pyotp
from msgspec.structs import replace
from PIL import Image

from inkseek.app import Inkseek
from inkseek.app.import_jobs import ImportJobs
from inkseek.articles.model import ArticleInput, Comment
from inkseek.articles.previews import PreviewLinks
from inkseek.articles.translating import Translating
from inkseek.articles.writing import Write
from inkseek.importers.export import export_site
from inkseek.settings import load_settings
from inkseek.store.backup import write_backup

TOTP_SECRET = "A" * 32


def day(year):
    return datetime(year, 3, 4, 5, 6, tzinfo=UTC)


def save(app, name, title, body="", **fields):
    given = ArticleInput(title=title, body=body, **{"status": "published", "publish_at": day(2020)} | fields)
    return app.articles.save(given, name.ljust(20, "0"))


def write_articles(app, picture):
    details = {"subtitle": "Twice a month", "summary": "Why tides swell.", "author": "Ada", "cover": picture}
    tides = save(
        app, "tides", "Spring tides", "First words.", path="/old/tides/", tags=["sea", "月"], **details
    )
    body = f"## Moon\n\nThe moon pulls.\n\n![chart]({picture})"
    tides = app.articles.save(replace(tides.as_input(), body=body, path="/tides/"), tides.id)
    chinese = save(app, "chinese", "大潮", "月亮与海。", lang="zh", translation_of=tides.id, path="/zh/大潮/")
    Translating(app.store, app.articles).mark_current(chinese.id, tides)
    edit = app.drafts.open(tides.id)
    app.drafts.save(tides.id, replace(edit.content, body="Edits that wait."), edit.basis)
    save(app, "draft", "Secret draft", "Unfinished.", status="draft", publish_at=None)
    save(app, "scheduled", "Secret plan", publish_at=day(2999))
    save(app, "unlisted", "Quiet note", status="unlisted", path="/quiet/")
    save(app, "trashed", "Secret regret")
    app.articles.set_status("trashed".ljust(20, "0"), "trashed")
    save(app, "page", "About", "Who we are.", kind="page", path="/about/")
    save(app, "link", "Elsewhere", link="https://example.org/elsewhere")
    comments = [
        Comment(number=1, author="Reader", written_at=day(2021), html="<p>Fine <b>knots</b>.</p>"),
        Comment(number=2, reply_to=1, author="读者", html="<p>同意。</p>"),
    ]
    knots = ArticleInput(
        title="Knots", body="Bowline.", status="published", publish_at=day(2019), path="/knots/"
    )
    brought = {"origin": "old-blog:4", "fingerprint": "f4", "aliases": ["/?p=4"], "views": 40}
    app.articles.save_many([Write(input=knots, id="imported".ljust(20, "0"), comments=comments, **brought)])
    for _ in range(3):
        app.views.count(tides.id)
    app.views.flush()


def fill(app):
    app.site.update(
        languages=["en", "zh"],
        mixed_languages=True,
        titles={"en": "Tide tables", "zh": "潮汐表"},
        descriptions={"en": "High and low water"},
        footers={"en": "Kept by the *harbour*"},
        menu=[{"label": "Who", "url": "/about/", "lang": "en"}],
        snippet="<i id=snippet></i>",
        base_url="https://tides.example",
        timezone="Asia/Shanghai",
    )
    Image.new("RGB", (1400, 700), "teal").save(picture := io.BytesIO(), "PNG")
    chart = app.media.add("海图.png", picture.getvalue())
    app.media.scaled(chart, 480)
    notes = app.media.add("notes.txt", b"Low water at noon.")
    write_articles(app, chart.url)
    app.redirects.add("/shop/", "https://example.org/shop")
    PreviewLinks(app.store).create(draft := "draft".ljust(20, "0"))
    for name in ("ada", "bo"):
        app.users.add(name, f"the password of {name}")
    app.users.enable_totp("bo", TOTP_SECRET, pyotp.TOTP(TOTP_SECRET).now())
    app.logins.start("ada", "A browser")
    boats = app.collection("boats").create(public=True, suggest=["name"], synonyms=["sloop, yacht"])
    boats.add([{"id": "1", "name": "Sloop 单桅", "metres": 9.5}, {"id": "2", "name": "nul\x00l", "n": 2**62}])
    vault = app.collection("vault").create(mappings={"properties": {"owner": {"type": "keyword"}}})
    vault.add([{"id": owner, "title": "Logbook", "owner": owner} for owner in ("ada", "bo")])
    app.statistics.record("boats", "ketch", 0)
    app.statistics.flush()
    jobs = ImportJobs(app)
    jobs.start("note.md", io.BytesIO(b"---\ntitle: Tried\n---\nWords."), dry_run=True)
    while jobs.recent()[0].state == "running":
        pass
    style = app.settings.data / "theme" / "static" / "own.css"
    style.parent.mkdir(parents=True)
    style.write_text("p { color: teal }")
    app.indexer.catch_up()
    return {
        "chart": chart.url,
        "notes": notes.url,
        "preview": PreviewLinks(app.store).token_of(draft),
        "device": app.logins.device_proof("ada", "laptop"),
        "write_key": app.keys.create("write", label="Deploys"),
        "read_key": app.keys.create("read", "vault", ["owner:ada"]),
    }


if __name__ == "__main__":
    out = Path(sys.argv[1])
    with tempfile.TemporaryDirectory() as scratch:
        with Inkseek(load_settings(f"{scratch}/data")) as app:
            (out / "made.json").write_text(json.dumps(fill(app), indent=2) + "\n")
            write_backup(app.store, out / "site.backup")
            export_site(app, Path(scratch, "export"))
        for name in ("data", "export"):
            shutil.make_archive(str(out / name), "zip", f"{scratch}/{name}")
