"""Uses the admin as a browser without scripts would."""

from copy import copy
from io import BytesIO

from lxml import html
from PIL import Image

NAME, PASSWORD = "mei", "plum blossom 梅"
JSON = {"Accept": "application/json"}
PAGES = ["", "articles", "articles/new", "media", "collections", "collections/articles", "redirects"]
PAGES += ["import", "keys", "settings", "users", "account", "account/two-step"]
PAGES += ["comments", "settings/comments"]


def parse(response):
    return html.fromstring(response.text)


def alert(response):
    return " ".join(parse(response).xpath("//*[@role='alert' and not(@hidden)]//text()")).strip()


def png(size=(800, 600)):
    output = BytesIO()
    Image.linear_gradient("L").resize(size).save(output, "PNG")
    return output.getvalue()


class Author:
    def __init__(self, client, address="127.0.0.1"):
        self.client = client
        client.environ_base["REMOTE_ADDR"] = address

    def another(self, address="127.0.0.1"):
        return Author(self.client.application.test_client(), address)

    def get(self, path, **options):
        return self.client.get(path, **options)

    def post(self, path, headers=None, /, **fields):
        token = self.get("/admin/session").json["csrf_token"]
        return self.client.post(path, data={"csrf_token": token} | fields, headers=headers)

    def log_in(self, name=NAME, password=PASSWORD, **fields):
        return self.post("/admin/login", username=name, password=password, **fields)

    def is_logged_in(self):
        return self.get("/admin/").status_code == 200

    def edit(self, id="new"):
        return Tab(self, id)


class OpenForm:
    """The form that has this button. After a refusal it is the form on the page that came back."""

    def __init__(self, author, path, button):
        self.author, self.path, self.button = author, path, button
        self._read(author.get(path))

    def send(self, next_button=None, /, **changes):
        """None unticks a box."""
        response = self.author.client.post(self.path, data=self.fields | changes)
        if response.status_code >= 400:
            self.button = next_button or self.button
            self._read(response)
        return response

    def _read(self, response):
        button = parse(response).xpath("//form//button[.=$label]", label=self.button)[0]
        pressed = [(button.get("name"), button.get("value", ""))] if button.get("name") else []
        self.fields = {}
        for name, value in next(button.iterancestors("form")).form_values() + pressed:
            self.fields.setdefault(name, []).append(value)


class Tab:
    """An open editor."""

    def __init__(self, author, id):
        self.author = author
        self.page = parse(author.get(f"/admin/articles/{id}"))
        form = self.page.get_element_by_id("editor")
        self.id, self.fields = form.get("data-id"), dict(form.form_values())
        self.sequence = 0
        for name in ("body", "summary"):  # as browsers do
            self.fields[name] = self.fields[name].removeprefix("\n")

    def attempt(self, action, **changes):
        self.fields |= changes
        self.sequence += 1
        fields = self.fields | {"action": action, "sequence": self.sequence}
        response = self.author.post(f"/admin/articles/{self.id}", JSON, **fields)
        self.fields["basis"] = response.json.get("basis", self.fields["basis"])
        return response

    def duplicate(self):
        """The tab as it is now, to send a request from later."""
        twin = copy(self)
        twin.fields = dict(self.fields)
        return twin

    def press(self, action, **changes):
        response = self.attempt(action, **changes)
        assert response.status_code == 200, response.json
        return response.json
