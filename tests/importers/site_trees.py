"""Seeded Hugo, Hexo and Jekyll sites, made of the names and settings that decide what is published.

Every post and file holds a mark of its own, by which it is known in a built site and in an imported one.
"""

import json
import posixpath
from random import Random

from tests.importers.blogs import post

PAST, FUTURE = "2020-03-04", "2999-01-02"


class Tree(Random):
    def __init__(self, seed):
        super().__init__(seed)
        self.files = {}
        self.marks = {}  # mark -> its file

    def some(self, *choices, share=0.3):
        return [choice for choice in choices if self.random() < share]

    def fields(self, *choices, share=0.1):
        return {name: value for table in self.some(*choices, share=share) for name, value in table.items()}

    def path(self, folders, most=2):
        return "".join(f"{self.choice(folders)}/" for _ in range(self.randint(0, most)))

    def number(self):
        return len(self.marks)

    def text(self, name, **fields):
        if name not in self.files:
            self.files[name] = post(mark := self._mark(name), title=mark, **fields)

    def file(self, name):
        if name not in self.files:
            self.files[name] = self._mark(name)

    def link_to(self, names, origin, **fields):
        """A public post that links to these files, which must not publish the withheld ones."""
        links = (f"[file](<{posixpath.relpath(name, posixpath.dirname(origin) or '.')}>)" for name in names)
        self.files[origin] = post("\n\n".join(links), title="Links", **fields)

    def _mark(self, name):
        self.marks[mark := f"mark{self.number():04}"] = name
        return mark


def jekyll(seed):
    tree = Tree(seed)
    folders = [
        "notes",
        "private",
        "private-notes",
        "_old",
        "#tmp",
        "~me",
        "docs",
        "vendor",
        "bundle",
        "Big Cat",
    ]
    starts = ["a", "a", "B c", "private", "private-notes", "_b", "#c", "~d", "文", "notes"]
    container = tree.choice(["", "", "all/"])
    scopes = ["", "private", "notes", "docs/", "_posts/private", "_posts/2020", "_guides/no", "*/private*"]
    scopes += ["_posts/*/", "**/docs", "guides/docs", f"{container}_posts/notes", "/docs", "."]
    values = [{"published": False}, {"published": False}, {"published": True}, {"categories": ["Set"]}]
    config = {
        "url": "https://old.example",
        "timezone": "UTC",
        "permalink": tree.choice(
            ["date", "pretty", "none", "ordinal", "weekdate", "/:year/:slug/", "/p/:title"]
        ),
        "collections_dir": container.rstrip("/"),
        "collections": {
            "guides": {"output": tree.random() < 0.8} | tree.fields({"permalink": "/g/:path/"}, share=0.3)
        },
        "exclude": tree.some(
            "private", "docs/", "/notes/private", "*notes*.pdf", "_posts/private", "_guides/docs"
        )
        + tree.some("*/docs", "_posts/2020-03-04-priv", "_posts", "notes/B", share=0.1),
        "include": tree.some("_old", "_b", "private-notes", ".well-known", "#tmp", "docs/", share=0.2),
        "defaults": [
            {
                "scope": {"path": tree.choice(scopes)}
                | tree.fields(*({"type": each} for each in ("posts", "pages", "guides")), share=0.15),
                "values": tree.choice(values),
            }
            for _ in range(tree.randint(0, 4))
        ]
        + [{"scope": {"path": ""}, "values": {"layout": "plain"}}],
    } | tree.fields({"baseurl": "/blog"}, {"destination": "docs"}, {"limit_posts": 9})
    tree.files["_config.yml"] = json.dumps(config)
    tree.files["_layouts/plain.html"] = (
        "{{ content }}{% if page.id %}<id>{{ page.id | absolute_url }}</id>{% endif %}"
    )
    switches = [{"published": False}, {"published": True}, {"published": None}, {"categories": "One two"}]
    for _ in range(40):
        name = f"{tree.choice(starts)}{tree.number()}"
        above = tree.choice([container, container, container, ""]) + tree.path(folders, 1)
        start = tree.choice([f"{PAST}-"] * 6 + [f"{FUTURE}-", f"{PAST}_", f"_{PAST}-", ""])
        kind = tree.choice(["_posts"] * 6 + ["_drafts"])
        own = tree.fields(*switches, {"slug": f"Own {name}"}, {"permalink": f"/own/{tree.number()}/"})
        tree.text(
            f"{above}{kind}/{tree.path(folders)}{start}{name}{tree.choice(['.md'] * 8 + ['.md~', '.html'])}",
            **own,
        )
    for _ in range(30):
        top = tree.choice(["", "", f"{container}_guides/", "_guides/"])
        tree.text(
            f"{top}{tree.path(folders)}{tree.choice(starts)}{tree.number()}.md", **tree.fields(*switches)
        )
        tree.file(
            f"{top}{tree.path(folders)}{tree.choice(starts)}{tree.number()}"
            + tree.choice([".pdf", ".pdf", ".pdf~"])
        )
    tree.file(".well-known/security.txt")
    tree.link_to([name for name in tree.files if name.endswith(".pdf")], "links-to-all.md")
    return tree


def hugo(seed):
    tree = Tree(seed)
    sections = [
        "posts",
        "posts/private",
        "posts/2020",
        "Notes",
        "Notes/private",
        "Notes/private/deep",
        "private",
    ]
    suffixes = ["", "", ".zh"] if (bilingual := tree.random() < 0.5) else [""]
    disabled = bilingual and tree.random() < 0.2
    paths = [
        "/posts/**",
        "/posts/*",
        "/{posts,notes}/{private,2020}/**",
        "/**/private/*",
        "/notes**",
        "/*/a*",
    ]
    held = [{"draft": True}, {"draft": False}, {"build": {"render": "never"}}, {"build": {"list": "never"}}]
    held += [
        {key: day} for key in ("publishDate", "expiryDate", "release", "until") for day in (PAST, FUTURE)
    ]

    def cascade():
        targets = [{"kind": "page"}, {"kind": "{section,home}"}, {"environment": "development"}]
        targets.append(
            {"sites": {"matrix": {"languages": [tree.choice(["en", "zh"]) if bilingual else "en"]}}}
        )
        return [
            tree.choice(held[:2] * 4 + held)
            | {"target": tree.fields({"path": tree.choice(paths)}, share=0.8) | tree.fields(*targets)}
            for _ in range(tree.randint(1, 3))
        ]

    def mount(source, target):
        out = tree.some("private/**", "**private/**", "**b*.pdf", "{posts,Notes}/2020", "posts/a*", share=0.2)
        within = tree.some("posts/**", "**.md", "Notes/private/*", "**/*.pdf", share=0.15)
        files = [*(f"! {each}" for each in out), *within]
        return {"source": source, "target": target, "files": tree.sample(files, len(files))}

    dates = {
        "publishDate": tree.choice(
            [["release", ":default"], ["release", ":filename", "date"], [":filename", "date"]]
        )
    }
    mounts = [mount("content", "content"), mount("more", "content/posts"), mount("static", "static")]
    config = (
        {"baseURL": tree.choice(["https://old.example/", "https://old.example/blog/"])}
        | tree.fields(
            {"module": {"mounts": mounts}},
            {
                "frontmatter": dates
                | tree.fields({"expiryDate": ["until"]}, {"date": [":filename", ":default"]}, share=0.5)
            },
            {"cascade": cascade()},
            {
                "permalinks": {
                    "posts": tree.choice(["/:year/:month/:slug/", "/p/:sections[1:]/:contentbasename/"])
                }
            },
            share=0.45,
        )
        | tree.fields(
            {"ignoreFiles": [r"private/", r"b\d+\.pdf$"]}, {"uglyURLs": True}, {"disablePathToLower": True}
        )
    )
    if bilingual:
        config["languages"] = {"en": {"weight": 1}, "zh": {"weight": 2, "disabled": disabled}}
    config.setdefault("module", {})["hugoVersion"] = {"min": "0.146.0"}
    tree.files["hugo.json"] = json.dumps(config)
    tree.files["layouts/all.html"] = "{{ .Content }}<id>{{ .Permalink }}</id>"
    for section in sections:
        if tree.random() < 0.6:
            own = tree.fields({"cascade": cascade()}, {"draft": True}, share=0.3) | tree.fields(
                *held, share=0.03
            )
            for suffix in sorted(set(suffixes)):
                tree.files[f"content/{section}/_index{suffix}.md"] = post("", **own)
    for _ in range(40):
        start = tree.choice(["a", "a", "B c", "_d", "文", f"{PAST}-e", f"{FUTURE}-f", "#g"])
        name = f"{tree.choice(['content'] * 5 + ['more'])}/{tree.choice(sections)}/{start}{tree.number()}"
        is_bundle = tree.random() < 0.4
        # Hugo lets out the files of a bundle that only a disabled language has, and we do not.
        for suffix in sorted({tree.choice(suffixes), "" if disabled else tree.choice(suffixes)}):
            own = tree.fields(*held, {"slug": f"Own {tree.number()}"}, {"outputs": ["rss"]}, share=0.04)
            own |= tree.fields({"params": {"draft": False}}, {"date": FUTURE}, share=0.04)
            tree.text(f"{name}{'/index' * is_bundle}{suffix}.md", **{"date": PAST} | own)
        if is_bundle:
            tree.file(f"{name}/{tree.path(['img'], 1)}{tree.choice('ab')}{tree.number()}.pdf")
            tree.text(f"{name}/part.md")
    for _ in range(20):
        tree.file(
            tree.choice(["content", "static"])
            + f"/{tree.choice(sections)}/{tree.choice('ab')}{tree.number()}.pdf"
        )
    tree.file("static/.well-known/security.txt")
    tree.link_to(
        [name for name in tree.files if name.endswith(".pdf")], "content/links-to-all.md", draft=False
    )
    return tree


def hexo(seed):
    tree = Tree(seed)
    folders = ["notes", "private", "private-notes", "_old", "docs", "Big Cat"]
    starts = ["a", "a", "B c", "private", "_b", "文"]
    config = {
        "url": tree.choice(["https://old.example", "https://old.example/blog"]),
        "theme": "plain",
        "timezone": "UTC",
        "future": False,
        "permalink": tree.choice(
            [":year/:month/:day/:title/", ":category/:name.html", "p/:hash/", ":title/index.html"]
        ),
        "post_asset_folder": tree.random() < 0.6,
        "exclude": tree.some(
            "private/**", "private*", "**/docs/*", "{notes,docs}/*.pdf", "_posts/private/**"
        ),
        "include": tree.some("_old/**", "{notes,docs}/_b*", ".well-known/**"),
        "ignore": tree.some(
            "**/source/_posts/private", "**/notes/{a,private}*", "docs/**", "**/private-*/**", share=0.2
        ),
        "skip_render": tree.some("_posts/docs/**", "notes/*", "**/private*.md", share=0.2),
    }
    tree.files["_config.yml"] = json.dumps(config)
    tree.files["package.json"] = '{"hexo": {"version": "8.0.0"}}'
    tree.files["themes/plain/layout/post.njk"] = "{{ page.content }}<id>{{ page.permalink }}</id>"
    tree.files["themes/plain/layout/page.njk"] = "{{ page.content }}"
    for _ in range(40):
        top = tree.choice(["_posts"] * 6 + ["_drafts"])
        name = f"source/{top}/{tree.path(folders)}{tree.choice(starts)}{tree.number()}"
        own = tree.fields({"published": False}, {"date": FUTURE}, {"categories": ["One", "Two words"]})
        own |= tree.fields({"permalink": f"own/{tree.number()}/"})
        tree.text(
            name + tree.choice([".md"] * 8 + [".md~", ".markdown"]), **{"date": f"{PAST} 10:00:00"} | own
        )
        if tree.random() < 0.4 and "date" not in own:  # Hexo lets out a future post's files, and we do not
            tree.file(f"{name}/{tree.choice(starts)}{tree.number()}.pdf")
    for _ in range(25):
        tree.text(f"source/{tree.path(folders)}{tree.choice(starts)}{tree.number()}.md", date=PAST)
        tree.file(
            f"source/{tree.path(folders)}{tree.choice(starts)}{tree.number()}"
            + tree.choice([".pdf", ".pdf", ".pdf%"])
        )
    tree.file("source/.well-known/security.txt")
    outside_posts = [name for name in tree.files if name.endswith(".pdf") and "/_posts/" not in name]
    tree.link_to(outside_posts, "source/links-to-all.md", date=PAST)
    return tree
