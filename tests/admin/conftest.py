import pytest

from tests.admin.author import NAME, PASSWORD, Author


@pytest.fixture
def visitor(client):
    return Author(client)


@pytest.fixture
def author(app, visitor):
    app.users.add(NAME, PASSWORD)
    assert visitor.log_in().status_code == 303
    return visitor


@pytest.fixture
def site(app, serve, page):
    """A real server, with the browser logged in. Script errors and policy violations fail the test."""
    app.users.add(NAME, PASSWORD)
    server = serve()
    faults = []

    def watch(tab):
        tab.on("pageerror", lambda error: faults.append(str(error)))
        tab.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        tab.on("dialog", lambda dialog: dialog.accept())

    watch(page)
    page.context.on("page", watch)
    page.goto(f"{server.url}/admin")
    page.get_by_label("User name").fill(NAME)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Log in").click()
    page.wait_for_url("**/admin/")
    yield server
    assert faults == []
