"""Tabs: the `<details>` in a `<div class="tabs">`. A browser opens one of each name, with no script."""

import re

TABS = re.compile(r'<div [^>]*\bclass="(?:[^"]* )?tabs[ "]')
CONTAINER = re.compile(r"<(/?)(div|details)\b[^>]*>")
OPEN = ' open=""'


def group(html: str) -> str:
    if not TABS.search(html):
        return html
    groups: list[list[re.Match[str]]] = []
    ancestors: list[list[re.Match[str]] | None] = [None]  # each with its tabs, if it holds tabs
    for tag in CONTAINER.finditer(html):
        if tag[1]:
            ancestors.pop()
            continue
        if tag[2] == "details" and (siblings := ancestors[-1]) is not None:
            siblings.append(tag)
        if holds_tabs := TABS.match(tag[0]):
            groups.append([])
        ancestors.append(groups[-1] if holds_tabs else None)
    rewritten = {}
    for number, tabs in enumerate(filter(None, groups), 1):
        shown = next((tab for tab in tabs if OPEN in tab[0]), tabs[0])
        for tab in tabs:
            opening = tab[0].replace(OPEN, "")[:-1]
            rewritten[tab.start()] = f'{opening} name="ink-tabs-{number}"{OPEN * (tab is shown)}>'
    return CONTAINER.sub(lambda tag: rewritten.get(tag.start(), tag[0]), html)
