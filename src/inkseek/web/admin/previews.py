"""Seeing an article before readers do: beside the editor, as a whole page, and by a secret link."""

from flask import Blueprint, Response, jsonify, request
from flask.typing import ResponseReturnValue

from inkseek import markup
from inkseek.articles.drafts import Edit
from inkseek.articles.previews import PreviewLinks, preview_of
from inkseek.articles.validation import check_size
from inkseek.errors import NotFound
from inkseek.web.admin.failures import explain
from inkseek.web.admin.language import _
from inkseek.web.admin.pages import page
from inkseek.web.context import current
from inkseek.web.site.links import Links
from inkseek.web.site.theme import theme_of

routes = Blueprint("previews", __name__)

# The pane is a document of its own, so an article's styles and ids cannot touch the editor.
PANE_POLICY = (
    "default-src 'none'; style-src 'self'; style-src-attr 'unsafe-inline'; img-src * data:; media-src *; "
    "font-src 'self'; frame-src https:; base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
)


@routes.get("/pane")
def pane() -> ResponseReturnValue:
    response = page("pane.html", prose=theme_of(current()).asset_url("prose.css", request.script_root))
    response.headers["Content-Security-Policy"] = PANE_POLICY
    return response


@routes.post("/render")
def render() -> ResponseReturnValue:
    app, form = current(), request.form
    check_size(body := form.get("body", ""))
    rendered = markup.render(
        body, images=app.media.describe, title=form.get("title", ""), lang=form.get("lang", "")
    )
    links = Links(app.site.current, theme_of(app).assets, request.script_root)
    return jsonify(
        html=links.body(rendered.html),
        intro=rendered.intro,
        removed=[explain(each) for each in rendered.removed],
        warnings=[explain(warning) for warning in rendered.warnings],
    )


@routes.get("/articles/<id>/preview")
def whole_page(id: str) -> ResponseReturnValue:
    return _as_readers_would_see(current().drafts.open(id))


@routes.get("/preview/<token>")
def shared(token: str) -> ResponseReturnValue:
    app = current()
    id = PreviewLinks(app.store).article_of(token)
    if not id or (edit := app.drafts.open(id)).article.status == "trashed":
        raise NotFound(_("This preview link is wrong, or has been turned off."))
    return _as_readers_would_see(edit)


def _as_readers_would_see(edit: Edit) -> Response:
    app = current()
    theme = theme_of(app)
    headers = theme.headers() | {"Referrer-Policy": "strict-origin"}  # the address is the secret
    html = theme.preview_page(preview_of(edit, app.articles), request.script_root)
    return Response(html, headers=headers, mimetype="text/html")
