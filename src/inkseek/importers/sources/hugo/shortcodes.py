"""Hugo's shortcode syntax, its built-in shortcodes, and those of the site that are simple templates."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from inkseek.importers import markdown
from inkseek.importers.files.folder import Folder
from inkseek.importers.shortcodes import shapes
from inkseek.importers.shortcodes.expansion import fill
from inkseek.importers.shortcodes.tags import Closer, Tag, Token, delimited, name_and_rest
from inkseek.messages import Message

OPENING = re.compile(r"\{\{[<%](?:/\*)?")
CLOSINGS = {"{{<": ">}}", "{{%": "%}}", "{{</*": "*/>}}", "{{%/*": "*/%}}"}
SIMPLE_ACTION = re.compile(
    r'\{\{-? *(?:(\.Inner)|\.Get +"?([\w-]+)"?)'
    r"(?: *\| *(?:markdownify|safe[A-Z]+|\.Page\.RenderString))* *-?\}\}"
)
TEMPLATE_FOLDERS = ("layouts/shortcodes", "layouts/_shortcodes")
TEMPLATE_COMMENT = re.compile(r"\{\{-? */\*.*?\*/ *-?\}\}|<!--.*?-->", re.S)
SILENT_ACTION = re.compile(
    r"\{\{-? *(?:if\b|with\b|else\b|end\b|\$\w* *:?=)(?:(?!\}\}|partial|Scratch|Store).)*\}\}", re.S
)
WHILE_WRITING = re.compile(
    r"\{\{-? *if +\(?(?:[$.\w]+\.(?:IsServer|IsDevelopment|BuildDrafts)|not +hugo\.IsProduction|"
    r'eq +hugo\.Environment +"development"|ne +hugo\.Environment +"production")\)? *-?\}\}'
    r"(?:(?!\{\{-? *(?:else|end)\b).)*\{\{-? *end *-?\}\}",
    re.S,
)


def tokens(text: str) -> Iterator[Token]:
    for mark, inside in delimited(text, OPENING, CLOSINGS):
        stripped = inside.strip()
        if not mark:
            yield inside
        elif mark.endswith("/*"):  # an example, shown as typed
            yield mark[:3] + inside + CLOSINGS[mark[:3]]
        elif stripped.startswith("/"):
            yield Closer(stripped[1:].strip())
        else:
            single = bool(re.search(r"""(?:^[\w-]+|[\s"`])/$""", stripped))
            yield Tag(*name_and_rest(stripped[:-1] if single else stripped), single=single)


def site_templates(texts: Sequence[tuple[str, str]]) -> dict[str, str]:
    """The site's own shortcodes that only fill in their arguments and body, in our template syntax."""
    templates = {}
    for name, text in texts:
        if not re.search(r"[{}]|<script", SIMPLE_ACTION.sub("", text)):
            templates[name] = SIMPLE_ACTION.sub(
                lambda action: "{body}" if action[1] else f"{{{action[2]}}}", text
            )
    return templates


def silent_templates(texts: Sequence[tuple[str, str]]) -> set[str]:
    """The site's own shortcodes that print nothing on the published site, as those for authors' notes."""
    return {
        name
        for name, text in texts
        if not SILENT_ACTION.sub("", WHILE_WRITING.sub("", TEMPLATE_COMMENT.sub("", text))).strip()
    }


def read_templates(folder: Folder) -> Iterator[tuple[str, str]]:
    """The name and the text of each of the site's own shortcodes."""
    for root in TEMPLATE_FOLDERS:
        for name in folder.walk_quietly(root):
            path = folder.file(name)
            if name.endswith((".html", ".md")) and path and path.stat().st_size < 10_000:
                text = re.sub(r"(?m)^[ \t]+", "", path.read_text("utf-8-sig", "replace").strip())
                yield name.removeprefix(f"{root}/").rpartition(".")[0], text


@dataclass
class HugoShortcodes:
    find_page: Callable[[str, str], str]  # a target and a language -> a link
    parameter: Callable[[str], str]
    templates: dict[str, str]
    silent: set[str]
    unconverted: Callable[[str], None]

    def __call__(self, tag: Tag) -> str | None:
        match tag.name:
            case name if name in self.silent and tag.body:
                self.unconverted(
                    Message("the text in [{name}] was not for everyone, and is left out", name=name)
                )
                return ""
            case "ref" | "relref":
                return self.find_page(tag.get("path", 0), tag.get("lang"))
            case "param":
                return self.parameter(tag.get(0)) or None
            case "figure" if url := tag.get("src"):
                credit, credit_url = tag.get("attr"), tag.get("attrlink")
                credit = markdown.link(credit, credit_url) if credit_url else credit
                return shapes.picture(
                    tag, url, " ".join(filter(None, (tag.get("title"), tag.get("caption"), credit)))
                )
            case "highlight" if tag.children is not None:  # its options are one argument: "a=1, b=2 3"
                options = re.findall(r"(\w+) ?= ?([^,]*)", tag.get(1))
                tag.named |= {name.lower(): value.strip() for name, value in options}
                return f"`` {tag.body} ``" if tag.get("hl_inline") == "true" else shapes.code(tag, tag.get(0))
            case "katex" if tag.children is None:  # it only switches formulas on
                return ""
            case "qr":
                return tag.get("text") or tag.body
            case name if name in self.templates and shapes.recognise(tag) is None:
                # Blank lines let a body be Markdown inside the template's HTML.
                padding = "\n\n" if tag.multiline else ""
                return fill(self.templates[name].replace("{body}", f"{padding}{{body}}{padding}"), tag)
        return None
