"""A setting, command, option or limit that the manual lacks, or a link that leads nowhere, fails here."""

import re
from pathlib import Path

import click
import pytest

from inkseek import limits
from inkseek.cli import main
from inkseek.settings import NAMES

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def row(page, words):
    rows = [line for line in (ROOT / "docs" / page).read_text().splitlines() if line.startswith("|")]
    found = [line for line in rows if words in line]
    assert found, f"{page} has no row with {words}"
    return found[0]


def commands(group=main, name="inkseek"):
    for word, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from commands(command, f"{name} {word}")
        else:
            yield pytest.param(f"{name} {word}", command, id=f"{name} {word}")


def test_the_settings_page_lists_exactly_the_settings():
    listed = re.findall(r"^\| `(\w+)` \|", (ROOT / "docs" / "settings.md").read_text(), re.MULTILINE)
    assert sorted(listed) == sorted(NAMES)


@pytest.mark.parametrize(("name", "command"), list(commands()))
def test_a_command_is_listed_with_exactly_its_options(name, command):
    options = {
        flag for each in command.params for flag in (*each.opts, *each.secondary_opts) if flag[:2] == "--"
    }
    assert set(re.findall(r"`(--[\w-]+)`", row("commands.md", f"| `{name}"))) == options - {"--data"}


@pytest.mark.parametrize("name", [name for name in vars(limits) if "_" in name and name.isupper()])
def test_a_limit_is_listed_with_its_value(name):
    number, _, unit = row("limits.md", f"`{name}`").split("|")[2].strip().partition(" ")
    assert int(number.replace(",", "")) * {"": 1, "KB": 1024, "MB": limits.MB}[unit] == getattr(limits, name)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]+`", "", page.read_text(), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_the_readme_leads_to_every_page():
    for readme in ROOT.glob("README*.md"):
        linked = set(re.findall(r"\(docs/([\w-]+\.md)", readme.read_text()))
        assert linked == {page.name for page in ROOT.glob("docs/*.md")}, readme.name
