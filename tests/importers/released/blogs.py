"""Blogs of which the first release published too much. `site.backup` is a site into which it imported all."""

import json

from tests.importers.blogs import ghost, item, picture, post, wxr

UPLOADS = "https://old.example/wp-content/uploads"
HIDDEN = '<!-- wp:html {"metadata":{"blockVisibility":false}} --><p>Secret block</p><!-- /wp:html -->'
EMAIL_CARD = {
    "type": "html",
    "html": '<p>Secret card</p><img src="__GHOST_URL__/content/images/coupon.png">',
    "visibility": {"emailOnly": True},
}
NEWS = '<category domain="category" nicename="news">News</category><guid>https://old.example/?p=1</guid>'

BLOGS = {
    "wordpress": {
        "export.xml": wxr(
            item(1, "Open", f'<p><img src="{UPLOADS}/open.png"></p>{HIDDEN}', extra=NEWS),
            item(2, "Secret members", link="https://old.example/members/", meta=[("_wpmem_block", "1")]),
            item(3, "plan", post_type="attachment", attachment_url=f"{UPLOADS}/plan.png", post_parent=2),
        ),
        "uploads/open.png": picture("green"),
        "uploads/plan.png": picture("red"),
    },
    "ghost": {
        "export.json": ghost(
            {"slug": "letter", "lexical": json.dumps({"root": {"type": "root", "children": [EMAIL_CARD]}})},
            {"slug": "secret-mail", "status": "scheduled", "published_at": "2999-01-01T00:00:00.000Z"},
            posts_meta=[{"post_id": "secret-mail", "email_only": True}],
        ),
        "content/images/coupon.png": picture("blue"),
    },
    "jekyll": {
        "_config.yml": "title: Shed\nexclude: [private]\n",
        "_posts/2020-01-01-glue.md": post(title="Glue"),
        "_posts/_old/2019-01-01-regret.md": post(title="Secret regret"),
        "private-notes.md": post(title="Secret notes"),
        "cv.txt": "Public",
    },
}
