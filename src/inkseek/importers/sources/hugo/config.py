"""A Hugo site's configuration: one file, or `config/_default` with `config/production` over it."""

import posixpath
import re
from dataclasses import dataclass
from datetime import tzinfo
from typing import Any

from inkseek.importers.dates import time_zone
from inkseek.importers.files.folder import Folder
from inkseek.importers.files.frontmatter import Table, read_config
from inkseek.importers.post_fields import Fields, merged, texts
from inkseek.importers.sources.hugo import globs

FORMS = ("toml", "yaml", "yml", "json")
CONFIG_FILES = tuple(f"{stem}.{form}" for stem in ("hugo", "config") for form in FORMS)


@dataclass(frozen=True, eq=False)
class Language:
    key: str  # as in addresses and file names
    tag: str  # empty where the site names none
    prefix: str
    enabled: bool
    zone: tzinfo
    settings: Fields  # the site's, with this language's over them

    @property
    def taxonomies(self) -> list[str]:
        return texts(list((self.get("taxonomies") or {"tag": "tags", "category": "categories"}).values()))

    @property
    def feeds(self) -> list[str]:
        """The file names of each list's feeds."""
        formats = lowered(self.settings.peek("outputformats") or {}).items()
        names = [
            self.get(f"outputformats.{key}.basename") for key, _ in formats if re.search("rss|atom|feed", key)
        ]
        return [f"{name}.xml" for name in texts(["index", *names])]

    def get(self, path: str) -> Any:
        return self.settings.get(path)


def read_languages(folder: Folder) -> dict[str, Language]:
    """The site's languages, the default one first."""
    config = Fields(_read(folder))
    named_tables = (config.get("languages") or {}).items()
    declared = {key.lower(): table or {} for key, table in named_tables if key[0] != "_"}
    named = config.text("defaultcontentlanguage").lower()
    default = named or ("en" if "en" in declared or not declared else next(iter(declared)))
    tables: Table = {default: {}} | declared
    languages = {}
    for key, table in tables.items():
        settings, own = config.over(table), Fields(table)
        code = settings.text("languagecode") or settings.text("locale")
        tag = code if code and (not declared or own.get("languagecode") or own.get("locale")) else key
        if not declared and code.startswith("en") and not key.startswith("en"):
            tag = key  # a new site's en-us is often left in place
        tag = tag if declared or code or named else ""
        in_subdir = config.flag("defaultcontentlanguageinsubdir") and not own.get("baseurl")
        disabled = settings.flag("disabled") or key in map(str.lower, texts(config.get("disablelanguages")))
        prefix = key if key != default or in_subdir else ""
        languages[key] = Language(
            key, tag, prefix, not disabled, time_zone(settings.text("timezone")), settings
        )
    return languages


def is_for_everyone(table: Fields, language: Language) -> bool:
    """Whether a page or a mount belongs to the site's default role and version, the only ones read."""
    for dimension, usual in (("role", "guest"), ("version", "v1.0.0")):
        if patterns := table.get(f"sites.matrix.{dimension}s"):
            declared = language.get(f"{dimension}s") or [usual]
            if not globs.selects(
                patterns, language.get(f"defaultcontent{dimension}") or next(iter(declared))
            ):
                return False
    return True


def least_version(language: Language) -> tuple[int, ...]:
    """The oldest Hugo that can have built the site, as far as its configuration tells."""
    stated = re.findall(r"\d{1,9}", language.settings.text("module.hugoversion.min"))
    implied = (0, 128) if language.get("pagination.pagersize") else ()  # the version that brought the setting
    return max(tuple(map(int, stated)), implied)


def lowered(value: Any) -> Any:
    """Hugo ignores the case of names."""
    if isinstance(value, dict):
        return {str(key).lower(): lowered(inner) for key, inner in value.items()}
    return value


def _read(folder: Folder) -> Table:
    config: Table = read_config(folder, *CONFIG_FILES)
    for name in (*folder.walk("config/_default"), *folder.walk("config/production")):
        if name.rpartition(".")[2] not in FORMS:
            continue
        topic, *middle, _ = posixpath.basename(name).lower().split(".")  # as in params.zh.toml
        table = read_config(folder, name)
        if (
            topic not in ("hugo", "config")
            and list(lowered(table)) != [topic]
            and not (topic == "languages" and middle)
        ):
            table = {topic: table}
        config = merged(config, {"languages": {middle[0]: table}} if middle else table)
    return config
