"""The import page: what it takes, and its report."""

from io import BytesIO

import pytest
from playwright.sync_api import expect

from tests.admin.author import alert, parse
from tests.admin.screens import press
from tests.importers.blogs import post, write
from tests.support import eventually

pytestmark = pytest.mark.embedded


def import_folder(author, files, **options):
    folder = [(BytesIO(text.encode()), f"博客/{name}") for name, text in files.items()]
    assert author.post("/admin/import", folder=folder, **options).status_code == 303
    eventually(lambda: "data-refresh" not in author.get("/admin/import").text)
    return parse(author.get("/admin/import?lang=zh")).xpath("//*[@id='jobs']/section")[0]


def test_the_whole_report_is_in_the_admins_language_with_titles_and_links(app, author):
    pictures = " ".join(f"![](lost{number}.png)" for number in range(30))
    files = {"tea.md": post(pictures, title="<b>Tea</b>"), "bun.md": "# Bun", "page.html": "x", "a.rst": "x"}
    report = import_folder(author, files | {f"files/{number}.txt": "x" for number in range(1100)})
    [tea] = [article for article in app.articles.all() if "Tea" in article.title]
    links = report.xpath(".//details[contains(summary, '缺失的图片')]//a")
    assert [(link.text, link.get("href")) for link in links] == [
        (tea.title, f"/admin/articles/{tea.id}")
    ] * 30
    assert "只能读取 Markdown 和 HTML" in report.text_content()

    del files["bun.md"]
    report = import_folder(author, files, prune="on")
    assert report.xpath(".//li[contains(., '已移入回收站')]//a/text()") == ["Bun"]
    assert sorted(article.state for article in app.articles.all()) == ["published", "trashed"]
    [earlier] = report.xpath("..//a[contains(@href, 'report=')]/@href")
    assert "新增 2" in author.get(earlier).text


def test_refusals_are_in_the_admins_language(author):
    assert "无法识别" in import_folder(author, {"a.txt": "x"}).text_content()
    assert alert(author.post("/admin/import")) == "请选择一个文件或一个文件夹。"


def test_a_browser_sends_a_folder_without_its_packages(app, site, page, tmp_path):
    files = {"hugo.toml": "", "content/p/茶.md": post(title="茶"), "node_modules/big.bin": "x" * 40_000_000}
    page.goto(f"{site.url}/admin/import")
    page.locator("[name=folder]").set_input_files(write(tmp_path / "blog", files))
    press(page, "Import")
    expect(page.locator("#jobs .badge")).to_have_text("Finished")
    assert [article.path for article in app.articles.all()] == ["/p/茶/"]
