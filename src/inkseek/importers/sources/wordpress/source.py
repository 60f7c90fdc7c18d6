"""A WordPress export (WXR 1.0 to 1.2), in one file or several."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime, timezone
from pathlib import Path
from urllib.parse import unquote, urlsplit

from inkseek.comments.model import Comment
from inkseek.importers import html
from inkseek.importers.dates import parse_date
from inkseek.importers.files.folder import Folder
from inkseek.importers.model import Listing, Post, host_of
from inkseek.importers.options import ImportOptions
from inkseek.importers.post_fields import count
from inkseek.importers.report import Report
from inkseek.importers.sources.source import FolderSource
from inkseek.importers.sources.wordpress.lists import Lists, TermArchives, front_of, lists_of_post
from inkseek.importers.sources.wordpress.menus import Menus
from inkseek.importers.sources.wordpress.paragraphs import restore_paragraphs
from inkseek.importers.sources.wordpress.post_body import Attachment, BodyConverter
from inkseek.importers.sources.wordpress.restrictions import RestrictedPosts
from inkseek.importers.sources.wordpress.wxr import WxrNode, php_values, read_channel
from inkseek.messages import Message

# WordPress's taxonomy -> the folder in its addresses, and ours.
TAXONOMIES = {
    "category": ("category", "categories"),
    "post_tag": ("tag", "tags"),
    "tag": ("tag", "tags"),
    "series": ("series", "series"),
    "post_series": ("series", "series"),
}
SHOWN_COMMENTS = {"", "comment", "pingback", "trackback", "webmention"}  # other types are editors' notes
READ_ELSEWHERE = ("attachment", "wp_block", "nav_menu_item", "wp_navigation", "memberpressrule")
# The fields of Yoast, Rank Math, All in One SEO, SEOPress, The SEO Framework and Jetpack.
CANONICAL = (
    "_yoast_wpseo_canonical",
    "rank_math_canonical_url",
    "_aioseop_custom_link",
    "_seopress_robots_canonical",
    "_genesis_canonical_uri",
)
NOINDEX = {
    "_yoast_wpseo_meta-robots-noindex": "1",
    "rank_math_robots": "noindex",
    "_aioseop_noindex": "on",
    "_seopress_robots_index": "yes",
    "_genesis_noindex": "1",
    "jetpack_seo_noindex": "1",
}
VIEWS = ("views", "post_views_count")
USED_FIELDS = {*CANONICAL, *NOINDEX, *VIEWS, "_thumbnail_id", "_wp_old_slug", "_wp_old_date", "footnotes"}
BOOKKEEPING = ("_edit_", "_oembed_", "_pingme", "_encloseme")  # WordPress's notes to itself


class WordPress(FolderSource):
    format = "WordPress"

    @staticmethod
    def recognises(start: bytes) -> bool:
        return b"wordpress.org/export/" in start and b"<rss" in start

    def __init__(self, folder: Folder, options: ImportOptions, report: Report, files: list[Path]) -> None:
        super().__init__(folder, options, report)
        self._files = files
        self._content = BodyConverter(self.expander, report)
        self._authors: dict[str, str] = {}
        self._user_ids: dict[str, str] = {}  # by login, as are the authors' names
        self._terms = TermArchives()
        self._menus = Menus(report)
        self._restrictions = RestrictedPosts()
        self._attachment_pages: dict[str, list[str]] = {}
        # Attachments may come after the posts that show them. Damage, too, is found before anything is saved.
        for node in self._nodes():
            self._survey(node)
            self._menus.survey(node)
            self._restrictions.survey(node)
        self._menus.fill(self.site)
        for root in ("wp-content/uploads", "uploads"):
            self.site.mounts.append((self.address("wp-content/uploads/"), root))

    def file_names(self) -> Iterable[str]:
        """Not the whole uploads folder: this export may be one part of several that share it."""
        return (unquote(urlsplit(file.url).path) for file in self._content.attachments.values())

    def posts(self) -> Iterator[Post]:
        self._add_lists(self._terms.site_lists())
        self._add_uploads("0")  # those of no post
        others: dict[str, int] = {}
        for item in (node for node in self._nodes() if node.name == "item"):
            kind = item["post_type"] or "post"
            name = f"{kind} {item['post_id']} ({html.to_text(item['title']) or 'untitled'})"
            if item["status"] in ("trash", "auto-draft"):
                self.report.skip(name, Message("its status is {status}", status=item["status"]))
                self.trashed[item["post_id"]] = name
            elif kind in ("post", "page"):
                with self.reading(key := item["post_id"] or item["link"] or name, name):
                    yield self._read(item, key, name)
            elif kind not in READ_ELSEWHERE:
                others[kind] = others.get(kind, 0) + 1
        for kind, number in others.items():
            self.report.skip(
                Message("{count} of type {kind}", count=number, kind=kind),
                Message("only posts and pages are imported"),
            )

    def _nodes(self) -> Iterator[WxrNode]:
        return (node for file in self._files for node in read_channel(file))

    def _survey(self, node: WxrNode) -> None:
        site = self.site
        match node.name:
            case "title":
                site.titles[""] = html.to_text(node.text)
            case "description":
                site.descriptions[""] = html.to_text(node.text)
            case "link":
                site.url = site.url or node.text
            case "language":
                site.lang = node.text
            case "image" if "wp.com/i/" not in node["url"]:  # which is WordPress.com's own button
                site.favicon = site.favicon or node["url"]
            case "author":
                self._authors[node["author_login"]] = node["author_display_name"]
                self._user_ids[node["author_login"]] = node["author_id"]
            case "category" | "tag":
                self._terms.add(node)
            case "item" if (
                node["post_type"] == "wp_block" and node["status"] == "publish" and not node["post_password"]
            ):
                self._content.reusable[node["post_id"]] = node["content"]
            case "item" if node["post_type"] == "attachment":
                url, id = node["attachment_url"] or node["guid"], node["post_id"]
                alt = "".join(node.meta("_wp_attachment_image_alt"))
                self._content.attachments[id] = Attachment(url, node["title"], node["excerpt"], alt)
                self._content.attached.setdefault(node["post_parent"], []).append(id)
                self._attachment_pages.setdefault(node["post_parent"], []).append(node["link"])
                site.file_hosts.add(host_of(url))
                match node.first_meta("_wp_attachment_context"):  # the latest is likeliest to be in use
                    case "site-icon":
                        site.favicon = url
                    case "custom-logo":
                        site.logo = url

    def _read(self, item: WxrNode, key: str, name: str) -> Post:
        cover = self._content.attachments.get(item.first_meta("_thumbnail_id"))
        content = self._content.shown(item, name)
        post = Post(
            key=key,
            label=name,
            kind="page" if item["post_type"] == "page" else "post",
            title=html.to_text(item["title"]),
            body=self._content.to_markdown(content, item["post_id"], name),
            summary=html.to_text(item["excerpt"]),
            author=self._authors.get(item["creator"]) or item["creator"],
            date=_date(item, "post_date") or parse_date(re.sub(r".*-0001.*", "", item["pubDate"])),
            updated=_date(item, "post_modified"),
            cover=cover.url if cover else "",
            comments=_comments(item, self._user_ids.get(item["creator"])),
            comments_open={"open": True, "closed": False}.get(item["comment_status"]),
            views=count(item.first_meta(*VIEWS)),
            feed_id=item["guid"],
            pinned=item["is_sticky"] == "1",
            canonical=item.first_meta(*CANONICAL),
            noindex=any(
                ("", NOINDEX[key]) in php_values(value) for key, value in item.fields() if key in NOINDEX
            ),
        )
        unused = {
            key for key, _ in item.fields() if key not in USED_FIELDS and not key.startswith(BOOKKEEPING)
        }
        self.report.count_unused("keys", *sorted(unused))
        if item["status"] == "draft":
            post.status = "draft"
        elif reason := _withheld(item, post) or self._restrictions.reason(item, content):
            post.status = "draft"
            self.report.drafted(name, reason)
        self._add_addresses(post, item)
        self._add_terms(post, item)
        if post.public:
            self._add_uploads(item["post_id"])
        return post

    def _add_uploads(self, post_id: str) -> None:
        files = (self._content.attachments[id] for id in self._content.attached.get(post_id, []))
        self.site.uploads += [unquote(urlsplit(file.url).path) for file in files]

    def _add_addresses(self, post: Post, item: WxrNode) -> None:
        link, id = urlsplit(item["link"]), item["post_id"]
        if not link.query and link.path.rstrip("/") != self.site.folder:
            post.path = link.path
        post.aliases = [self.address(f"?p={id}")] if id else []
        if post.kind == "page":
            post.aliases.append(self.address(f"?page_id={id}"))
        if post.path and (slug := unquote(item["post_name"])):
            before, found, after = unquote(post.path).rpartition(slug)
            post.guesses += [before + old + after for old in item.meta("_wp_old_slug") if found]
            if dated := re.search(r"/\d{4}(/\d\d){0,2}(?=/)", post.path):
                folders = (f"/{old}".replace("-", "/")[: len(dated[0])] for old in item.meta("_wp_old_date"))
                post.guesses += [post.path.replace(dated[0], old, 1) for old in folders]
            pages = range(2, item["content"].count("<!--nextpage-->") + 2)
            below = [*pages, *("feed", "comment-page-1") * bool(post.comments)]
            post.guesses += [f"{post.path.rstrip('/')}/{part}" for part in below]
        post.guesses += self._attachment_pages.get(id, [])

    def _add_terms(self, post: Post, item: WxrNode) -> None:
        terms = item.terms()
        slugs = {term.taxonomy: term.slug for term in terms}
        self.report.count_unused(
            "keys", *sorted(slugs.keys() - {*TAXONOMIES, "language", "post_translations"})
        )
        post.lang, post.translation_key = (
            slugs.get("language", ""),
            slugs.get("post_translations", ""),
        )  # Polylang
        self.site.separate_languages |= bool(post.lang)
        front = front_of(post.path.removeprefix(self.site.folder))
        for term in (term for term in terms if term.taxonomy in TAXONOMIES):
            (folder, ours), name = TAXONOMIES[term.taxonomy], html.to_text(term.name)
            if name.lower() not in ("uncategorized", "未分类"):
                getattr(post, ours).append(name)
            if term.slug and post.public:
                listing = Listing("tag", post.lang, name, taxonomy=ours)
                self._add_lists(self._terms.lists(folder, term.slug, listing, front))
        if post.public and post.date:
            self._add_lists(lists_of_post(post.date, item["creator"], post.author, post.lang, front))

    def _add_lists(self, lists: Lists) -> None:
        self.site.listings.update((self.address(path), listing) for path, listing in lists)


def _withheld(item: WxrNode, post: Post) -> Message | None:
    """Why WordPress itself did not show it to everyone, if so."""
    if item["post_password"]:
        return Message("it has a password")
    # A post whose time has come since the export was never seen to be public.
    if item["status"] == "publish" or (item["status"] == "future" and post.state == "scheduled"):
        return None
    return Message("its status is {status}", status=item["status"] or "?")


def _date(node: WxrNode, name: str) -> datetime | None:
    """In UTC where the export says so, with the offset that makes it the local time in addresses."""
    universal, local = parse_date(node[f"{name}_gmt"]), parse_date(node[name])
    if universal and local and abs((local - universal).total_seconds()) < 24 * 3600:
        return universal.astimezone(timezone(local - universal))
    return universal or local


def _comments(item: WxrNode, author_id: str | None) -> list[Comment]:
    """The approved ones, without the commenters' e-mail and IP addresses."""
    approved = [node for node in item.all("comment") if node["comment_approved"] == "1"]
    approved = [node for node in approved if node["comment_type"] in SHOWN_COMMENTS]
    approved.sort(key=lambda node: node["comment_date"])
    numbers = {node["comment_id"]: number for number, node in enumerate(approved, 1)}
    return [
        Comment(
            number=number,
            reply_to=numbers.get(node["comment_parent"]),
            author=re.sub(r"(?<=\w)@[\w-]+\.\S+", "", html.to_text(node["comment_author"])),
            written_at=_date(node, "comment_date"),
            html=html.to_markdown(restore_paragraphs(node["comment_content"])),
            by_author=bool(author_id) and node["comment_user_id"] == author_id,
        )
        for number, node in enumerate(approved, 1)
    ]
