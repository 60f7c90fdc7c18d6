"""Archives, downloads, and staying inside the source."""

import io
import tarfile
import threading
import time
import zipfile
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from inkseek import limits
from inkseek.errors import BadInput, TooLarge
from inkseek.importers.run import run_import
from tests.importers.blogs import item, picture, post, write, wxr

pytestmark = pytest.mark.embedded


def pack(path, files):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, text in files.items():
                archive.writestr(name, text)
        return path
    with tarfile.open(path, "w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    return path


@pytest.mark.parametrize("name", ["blog.zip", "blog.tar.gz"])
class TestArchives:
    def test_one_is_read_like_its_folder(self, app, reader, tmp_path, name):
        outside = tmp_path / "outside.md"
        files = {
            "site/hugo.toml": "",
            "site/content/p/茶.md": post(title="茶"),
            "../../up.md": "x",
            str(outside): "x",
        }
        report = run_import(app, pack(tmp_path / name, files))
        assert reader.title("/p/茶/") == "茶"
        assert [remark.source for remark in report.skipped] == ["../../up.md", str(outside)]
        assert not outside.exists()
        assert not list(app.settings.data.glob("import-*")) + list(app.settings.data.glob("*.md"))

    @pytest.mark.parametrize("limit", ["ARCHIVE_BYTES", "ARCHIVE_FILES"])
    def test_expansion_is_limited(self, app, tmp_path, monkeypatch, name, limit):
        monkeypatch.setattr(limits, limit, 2)
        with pytest.raises(TooLarge, match="Unpack it"):
            run_import(app, pack(tmp_path / name, {f"{n}.md": "text" for n in range(3)}))

    def test_a_damaged_one_is_named(self, app, tmp_path, name):
        path = pack(tmp_path / name, {"a.md": "text"})
        path.write_bytes(path.read_bytes()[:40])
        with pytest.raises(BadInput, match=f"Cannot unpack {name}"):
            run_import(app, path)


def test_a_zip_from_chinese_windows(app, reader, tmp_path):
    name = "博客/绿茶.md".encode("gbk")
    path = pack(tmp_path / "blog.zip", {"x" * len(name): "好喝。"})
    path.write_bytes(path.read_bytes().replace(b"x" * len(name), name))
    assert "GBK" in run_import(app, path).notes[0].detail
    assert reader.title("/绿茶/") == "绿茶"


def test_nothing_outside_the_folder_is_read(app, move_in, reader, tmp_path):
    write(tmp_path, {"secret.png": picture(), "private/note.md": "Hush", "blog/.env": "Hush"})
    (tmp_path / "blog/_posts").mkdir()
    (tmp_path / "blog/link.png").symlink_to(tmp_path / "secret.png")
    (tmp_path / "blog/_posts/2020-01-02-link.md").symlink_to(tmp_path / "private/note.md")
    (tmp_path / "blog/_posts/folder").symlink_to(tmp_path / "private")
    body = f"""![](../../secret.png) ![](/../secret.png) ![]({tmp_path}/secret.png) ![](/link.png)
[a](../_config.yml) [b](/_config.yml) [c](/.env) {{% include_relative ../../private/note.md %}}"""
    report = move_in({"_config.yml": "token: Hush", "_posts/2020-01-01-a.md": post(body, title="A")})
    assert list(app.media.all()) == []
    assert list(reader.states()) == ["A"]
    assert "Hush" not in reader.article("A").html
    assert {"_posts/folder", "_posts/2020-01-02-link.md"} <= {remark.source for remark in report.skipped}


@pytest.fixture
def old_site():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            moves = {"/moved.png": "/cup.png", "/away.png": f"http://localhost:{server.server_port}/far.png"}
            self.send_response(302 if self.path in moves else 404 if self.path == "/gone.png" else 200)
            self.send_header("Location", moves.get(self.path, ""))
            self.end_headers()
            with suppress(OSError):
                while self.path == "/slow.png":
                    self.wfile.write(b"x")
                    time.sleep(0.05)
                self.wfile.write(b"x" * 9000 if self.path == "/large.png" else picture())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()


def test_downloading_is_opt_in_limited_and_stays_on_the_old_site(move_in, reader, old_site, monkeypatch):
    monkeypatch.setattr(limits, "MEDIA_BYTES", 5000)
    monkeypatch.setattr(limits, "DOWNLOAD_SECONDS", 2)
    names = ("moved", "gone", "large", "slow", "away")
    body = "".join(f'<img src="{old_site.url}/{name}.png">' for name in names)
    body += f'<img src="http://localhost:{old_site.server_port}/other.png">'
    export = {"export.xml": wxr(item(1, "A", body), link=old_site.url)}
    assert len(move_in(export).missing_images) == 5
    assert old_site.asked == []

    report = move_in(export, download=True)
    assert reader.get(reader.texts("A", "//img/@src")[0]).data == reader.get("/moved.png").data == picture()
    for remark, cause in zip(
        report.notes, ("404", "larger", "2 seconds", "not on the old site"), strict=True
    ):
        assert cause in remark.detail
    assert not {"/far.png", "/other.png"} & set(old_site.asked)
    assert move_in(export).unchanged == 1  # what was fetched is not lost without the option


def test_a_vault_of_notes_keeps_its_comments_private(move_in, reader):
    report = move_in({
        ".obsidian/app.json": "{}",
        "a.md": "# Tea `time`\n\nOpen %%hush%%",
        "b.md": post(title="Mine", visibility="private"),
        "c.html": "<p>Text</p>",
    })  # fmt: skip
    assert reader.states() == {"Tea time": "published", "Mine": "draft"}
    assert (reader.article("Tea time").text, report.skipped[0].source) == ("Open", "c.html")
