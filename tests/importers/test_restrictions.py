"""What WordPress's and Ghost's plugins and settings kept from some readers."""

import json

import pytest

from tests.importers.blogs import ghost, item, wxr

pytestmark = pytest.mark.embedded


def php(**values):
    pairs = "".join(f's:{len(key)}:"{key}";s:{len(value)}:"{value}";' for key, value in values.items())
    return f"a:{len(values)}:{{{pairs}}}"


def block(name, inside="<p>Text</p>", **attributes):
    return f"<!-- wp:{name} {json.dumps(attributes)} -->{inside}<!-- /wp:{name} -->"


RESTRICTING_FIELDS = [
    ("_wpmem_block", "1"),
    ("_wpmem_block", "2"),
    ("_members_access_role", "editor"),
    ("_jetpack_newsletter_access", "paid_subscribers"),
    ("rcp_subscription_level", "any"),
    ("rcp_user_level", 'a:1:{i:0;s:6:"editor";}'),
    ("_is_paid", "1"),
    ("um_content_restriction", php(_um_custom_access_settings="1", _um_accessible="2")),
    ("pms-content-restrict-user-status", "loggedin"),
    ("s2member_ccaps_req", 'a:1:{i:0;s:5:"music";}'),
    ("groups-read", "3"),
    ("_issuem_leaky_paywall_visibility", php(visibility_type="only")),
    ("start_see", "yes"),
    ("posts_zibpay", php(pay_type="1")),
    ("_acme_membersOnly", "true"),
    ("acme_visibility", "subscribers"),
]
HARMLESS_FIELDS = [
    ("_wpmem_block", "0"),
    ("_edit_lock", "1619256770:1"),
    ("_jetpack_newsletter_access", "everybody"),
    ("_members_access_error", "Members only"),
    ("rcp_user_level", 'a:1:{i:0;s:3:"all";}'),
    ("rcp_access_level", "None"),
    ("um_content_restriction", php(_um_custom_access_settings="0", _um_accessible="2")),
    ("pms-content-restrict-type", "redirect"),
    ("_issuem_leaky_paywall_visibility", php(visibility_type="default")),
    ("posts_zibpay", php(pay_type="no", pay_price="5")),
    ("_wc_memberships_force_public", "yes"),
    ("_premium", "field_5f1c"),
    ("hide_title", "1"),
    ("header_visibility", "transparent"),
    ("team_member", "Ada"),
    ("accessories", "hat"),
]


def test_a_field_that_speaks_of_restriction_makes_a_draft_and_is_named(move_in, reader):
    fields = RESTRICTING_FIELDS + HARMLESS_FIELDS
    posts = (item(id, str(field), meta=[field]) for id, field in enumerate(fields, 1))
    report = move_in({"export.xml": wxr(*posts)})
    assert reader.states() == {
        str(field): "draft" if field in RESTRICTING_FIELDS else "published" for field in fields
    }
    notes = {remark.title: remark.detail for remark in report.notes}
    assert all(field[0] in notes[str(field)] for field in RESTRICTING_FIELDS)
    assert report.unused["keys"]["accessories"] == 1


def test_blocks_and_marks_that_speak_of_restriction(move_in, reader):
    rules = {"controlSets": [{"controls": {"userRole": {"visibilityByRole": "logged-in"}}}]}
    restricted = {
        "plugin's block": block("pmpro/membership"),
        "paywall": "<!-- wp:jetpack/paywall /-->",
        "rules": block("group", blockVisibility=rules),
        "attribute": block("group", um_is_restrict=True),
        "switch": block("group", editorskit={"loggedout": False}),
        "comment": "<!--hide start-->Text<!--hide end-->",
    }
    shown = {
        "team": block("acme/team-member", role="Cook"),
        "phones": block("group", metadata={"blockVisibility": {"viewport": {"mobile": False}}}),
        "login form": "<!-- wp:acme/login /--><!--more-->",
        "off": block("group", um_is_restrict=False, lock={"move": True}),
    }
    posts = (item(id, *each) for id, each in enumerate((restricted | shown).items(), 1))
    move_in({"export.xml": wxr(*posts)})
    assert reader.states() == dict.fromkeys(restricted, "draft") | dict.fromkeys(shown, "published")


def test_hidden_blocks_are_left_out_however_they_nest(move_in, reader):
    hidden = {"metadata": {"blockVisibility": False}}
    body = block("group", block("group", block("paragraph", "<p>Secret</p>")) + "<p>Secret</p>", **hidden)
    body += block("paragraph", "<p>One</p>") + f"<!-- wp:block {json.dumps({'ref': 3} | hidden)} /-->"
    body += '<!-- wp:block {"ref":2} /-->' + block("html", "Secret", blockVisibility={"hideBlock": True})
    body += '[acme role="editor"]Secret[/acme]'
    reusable = item(2, "R", block("html", "Secret", **hidden) + "<p>Two</p>", post_type="wp_block")
    report = move_in(
        {"export.xml": wxr(item(1, "A", body), reusable, item(3, "S", "Secret", post_type="wp_block"))}
    )
    assert (reader.article("A").state, reader.article("A").text.split()) == (
        "published",
        ["One", "Two", "[acme]"],
    )
    assert "hidden" in report.not_converted[0].detail


def test_a_restriction_reaches_a_categorys_posts_and_a_pages_children(move_in, reader):
    def category(slug, parent="", extra=""):
        names = f"<wp:category_nicename>{slug}</wp:category_nicename>"
        names += f"<wp:category_parent>{parent}</wp:category_parent>"
        return f"<wp:category>{names}{extra}</wp:category>"

    paid = (
        "<wp:meta_key>rcp_restricted_meta</wp:meta_key>"
        + f"<wp:meta_value>{php(paid_only='1')}</wp:meta_value>"
    )
    rule = [("_mepr_rules_type", "single_post"), ("_mepr_rules_content", "5")]
    export = wxr(
        item(1, "In a category", extra='<category domain="category" nicename="inner">Inner</category>'),
        item(2, "Child", post_type="page", post_parent=3),
        item(3, "Parent", post_type="page", meta=[("_members_access_role", "editor")]),
        item(4, "Rule", post_type="memberpressrule", meta=rule),
        item(5, "Ruled"),
        item(6, "Unknowable", meta=[("_wc_memberships_force_public", "no")]),
        item(7, "Open", meta=[("_mepr_unauthorized_message_type", "default")]),
        channel=category("club", extra=f"<wp:termmeta>{paid}</wp:termmeta>") + category("inner", "club"),
    )
    move_in({"export.xml": export})
    assert [title for title, state in reader.states().items() if state != "draft"] == ["Open"]


def test_ghost_keeps_email_off_the_web(move_in, reader):
    def with_card(slug, visibility):
        card = {"type": "html", "html": "<p>Secret</p>", "visibility": visibility}
        lexical = json.dumps({"root": {"type": "root", "children": [card]}})
        return {"slug": slug, "lexical": lexical, "html": "<p>Secret</p>", "plaintext": "Secret"}

    export = ghost(
        with_card("oldest", {"emailOnly": True}),
        with_card("older", {"showOnWeb": False, "showOnEmail": True}),
        with_card("open", {"emailOnly": False, "segment": ""}),
        with_card("strange", {"tiers": ["gold"]}),
        {"slug": "mail", "status": "scheduled", "published_at": "2999-01-01T00:00:00.000Z"},
        posts_meta=[{"post_id": "mail", "email_only": 1}],
    )
    notes = {remark.title: remark.detail for remark in move_in({"export.json": export}).notes}
    assert {each.title: each.text for each in map(reader.article, ("Oldest", "Older", "Open"))} == {
        "Oldest": "",
        "Older": "",
        "Open": "Secret",
    }
    assert {title for title, state in reader.states().items() if state == "draft"} == {"Strange", "Mail"}
    assert "gold" in notes["Strange"]
    assert "e-mail only" in notes["Mail"]
