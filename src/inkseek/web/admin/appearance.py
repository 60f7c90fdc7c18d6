"""How the site looks, whom it links to, and the files that crawlers ask it for."""

from typing import Any

import msgspec
from flask import request
from flask.typing import ResponseReturnValue

from inkseek.articles import urls
from inkseek.articles.site import Friend, SiteSettings, SocialLink, clean_root_path
from inkseek.errors import BadInput
from inkseek.messages import Message
from inkseek.web.admin.failures import attempt
from inkseek.web.admin.forms import Form, InputTable, Value
from inkseek.web.admin.language import _
from inkseek.web.admin.pages import done, page
from inkseek.web.context import current

PICTURES = ("logo", "favicon", "sharing_picture", "home_picture")
PLAIN = (*PICTURES, "accent", "home_layout")
SOCIAL_COLUMNS = tuple(f"social_{name}" for name in SocialLink.__struct_fields__)
FRIEND_COLUMNS = tuple(f"friend_{name}" for name in Friend.__struct_fields__)
ROBOTS = "/robots.txt"


def show() -> ResponseReturnValue:
    app = current()
    site = app.site.current
    # A file that was removed while this form was open keeps its field, or an edit to it would be lost.
    sent = (name for name in request.form if name.startswith("/"))
    paths = list(dict.fromkeys([ROBOTS, *site.root_files, *sent]))
    form = Form(_fields(site) | {path: site.root_files.get(path, "") for path in paths})
    if request.method == "POST":
        with attempt():
            try:
                changes = form.changes()
            finally:  # a browser does not choose the files again for a refused form
                uploads = _upload_pictures(form)
            app.site.update(**_settings(changes | uploads, site))
            return done(_("Saved."))
    return page("appearance.html", form=form, root_paths=paths)


def _fields(site: SiteSettings) -> dict[str, Value]:
    return {name: getattr(site, name) for name in PLAIN} | {
        "social_links": InputTable(
            SOCIAL_COLUMNS, [msgspec.structs.astuple(link) for link in site.social_links]
        ),
        "friends": InputTable(FRIEND_COLUMNS, [msgspec.structs.astuple(friend) for friend in site.friends]),
        "new_path": "",
        "new_text": "",
    }


def _upload_pictures(form: Form) -> dict[str, str]:
    uploads = {}
    for name in PICTURES:
        if (sent := request.files.get(f"{name}_file")) and sent.filename:
            file = current().media.upload(sent.filename, sent.read())
            uploads[name] = form.values[name] = file.url
    return uploads


def _settings(changes: dict[str, Any], site: SiteSettings) -> dict[str, Any]:
    settings = {name: changes[name] for name in PLAIN if name in changes}
    for name in PICTURES:
        if urls.is_local(url := changes.get(name, "")):
            check_picture(url, for_sharing=name == "sharing_picture")
    if "social_links" in changes:
        settings["social_links"] = [SocialLink(*row) for row in _named(changes["social_links"])]
    if "friends" in changes:
        settings["friends"] = friends = [Friend(*row) for row in _named(changes["friends"])]
        # An import may have brought others' addresses, which stay, though they are not shown.
        for url in {friend.avatar for friend in friends} - {"", *(old.avatar for old in site.friends)}:
            check_picture(url)
    if files := _root_files(changes, site):
        emptied = {path for path, text in files.items() if not text}
        settings["root_files"] = {
            path: text for path, text in (site.root_files | files).items() if path not in emptied
        }
    return settings


def check_picture(url: str, *, for_sharing: bool = False) -> None:
    file = current().media.get(url)
    if not file or not file.type.startswith("image/"):
        raise BadInput(Message("{url} is no picture in the media library. Upload one.", url=url[:200]))
    if for_sharing and file.type == "image/svg+xml":
        raise BadInput(_("Social networks do not show SVG. Use a JPEG or PNG as the sharing picture."))


def _named(entered: InputTable) -> list[tuple[str, ...]]:
    if not all(all(row[:2]) for row in entered.rows):
        raise BadInput(_("Each link needs a name and an address."))
    return [tuple(row) for row in entered.rows]


def _root_files(changes: dict[str, Any], site: SiteSettings) -> dict[str, str]:
    """The changed texts. A file's field is named by its path."""
    files = {name: text for name, text in changes.items() if name.startswith("/")}
    path, text = changes.get("new_path"), changes.get("new_text")
    if path and text:
        if "?" in path or "#" in path:
            raise BadInput(_("Leave the ? or # part out of the file's address."))
        if (path := clean_root_path(path)) in site.root_files or current().catalog.resolve(path):
            raise BadInput(Message("There is a file or an article at {path} already.", path=path))
        files[path] = text
    elif path or text:
        raise BadInput(_("A new file needs both an address and a text."))
    return files
