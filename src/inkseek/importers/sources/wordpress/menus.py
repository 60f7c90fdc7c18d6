"""The site's menu. An export has every menu, and does not say where the theme showed each."""

import re
from collections import defaultdict
from typing import NamedTuple

from inkseek.articles.site import MenuItem, SocialLink
from inkseek.importers import html
from inkseek.importers.model import OldSite
from inkseek.importers.report import Report
from inkseek.importers.sources.wordpress.blocks import delimiters, without_hidden
from inkseek.importers.sources.wordpress.wxr import WxrNode
from inkseek.messages import Message

MAIN = re.compile(r"main|primary|header|top|nav|主|顶部|导航", re.I)
SOCIAL = re.compile(r"social|社交", re.I)


class Link(NamedTuple):
    order: int
    is_top: bool
    label: str  # empty for that of the post or term that it leads to
    url: str
    target: tuple[str, str] = ("", "")  # "post_type" or "taxonomy", and an id


class Menus:
    def __init__(self, report: Report) -> None:
        self._report = report
        self._links: dict[str, list[Link]] = defaultdict(list)  # by the menu's name
        self._targets: dict[tuple[str, str], tuple[str, str]] = {}  # their labels and old addresses

    def survey(self, node: WxrNode) -> None:
        if node.name == "category":
            self._targets["taxonomy", node["term_id"]] = node["cat_name"], f"/?cat={node['term_id']}"
        elif node.name == "tag":
            self._targets["taxonomy", node["term_id"]] = node["tag_name"], f"/?tag={node['tag_slug']}"
        elif node["status"] != "publish":
            return
        elif node["post_type"] in ("post", "page"):
            self._targets["post_type", node["post_id"]] = node["title"], f"/?p={node['post_id']}"
        elif node["post_type"] == "nav_menu_item":
            link = Link(
                int(node["menu_order"]) if node["menu_order"].isdecimal() else 0,
                node.first_meta("_menu_item_menu_item_parent") in ("", "0"),
                node["title"],
                node.first_meta("_menu_item_url"),
                (node.first_meta("_menu_item_type"), node.first_meta("_menu_item_object_id")),
            )
            for term in node.terms():
                self._links[term.name].append(link)
        elif node["post_type"] == "wp_navigation":  # a block theme's
            depth = 0
            for block in delimiters(without_hidden(node["content"])):
                if url := block.attributes.get("url"):
                    label = str(block.attributes.get("label", ""))
                    self._links[node["title"]].append(Link(block.start, not depth, label, str(url)))
                depth += block.depth_change

    def fill(self, site: OldSite) -> None:
        social = [name for name in self._links if SOCIAL.search(name)]
        # Of those whose name says nothing, the shortest is likeliest to fit a header.
        others = sorted(
            (name for name in self._links if name not in social),
            key=lambda name: (not MAIN.search(name), len(self._links[name])),
        )
        site.social_links = [SocialLink(*link) for name in social for link in self._top_links(name)]
        site.menu = [MenuItem(*link) for name in others[:1] for link in self._top_links(name)]
        self._report.count_unused("settings", *(f"menu “{name}”" for name in others[1:]))

    def _top_links(self, menu: str) -> list[tuple[str, str]]:
        shown, left_out = [], []
        for link in sorted(self._links[menu]):
            label, url = self._targets.get(link.target, ("", link.url))
            label = html.to_text(link.label or label)
            if link.is_top and label and url.strip("#"):
                shown.append((label, url))
            elif label:
                left_out.append(label)
        if left_out:
            detail = Message(
                "a menu here has one level, of links; left out: {labels}", labels=", ".join(left_out)
            )
            self._report.unconverted(menu, detail)
        return shown
