"""Uses the admin in a real browser."""

import base64

from playwright.sync_api import expect

expect.set_options(timeout=30_000)

SEND_FILE = """(area, [kind, name, data]) => {
  const transfer = new DataTransfer();
  transfer.items.add(new File([Uint8Array.from(atob(data), (c) => c.charCodeAt(0))], name));
  // Firefox empties a ClipboardEvent that a script makes, so this is a plain event with the same property.
  const property = kind === "paste" ? "clipboardData" : "dataTransfer";
  area.dispatchEvent(Object.assign(new Event(kind, { cancelable: true }), { [property]: transfer }));
}"""


def open_editor(page, site, id="new"):
    page.goto(f"{site.url}/admin/articles/{id}")
    return page.locator("[name=body]")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def send_file(text, kind, name, data):
    text.evaluate(SEND_FILE, [kind, name, base64.b64encode(data).decode()])


def saved_bodies(app):
    return [app.drafts.open(article.id).content.body for article in app.articles.all()]
