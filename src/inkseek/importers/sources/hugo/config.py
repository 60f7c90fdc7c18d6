"""A Hugo site's configuration: one file, or `config/_default` with `config/production` over it."""

import posixpath
import re
from dataclasses import dataclass
from datetime import tzinfo
from typing import Any

from inkseek.importers.dates import time_zone
from inkseek.importers.fields import flag, texts
from inkseek.importers.files.folder import Folder
from inkseek.importers.files.frontmatter import Table, read_config

FORMS = ("toml", "yaml", "yml", "json")
ROOT_FILES = tuple(f"{stem}.{form}" for stem in ("hugo", "config") for form in FORMS)


@dataclass(frozen=True, eq=False)
class Language:
    key: str  # as in addresses and file names
    tag: str  # empty where the site names none
    prefix: str
    enabled: bool
    zone: tzinfo
    settings: Table  # the site's, with this language's over them

    @property
    def taxonomies(self) -> list[str]:
        return texts(list((self.get("taxonomies") or {"tag": "tags", "category": "categories"}).values()))

    @property
    def feeds(self) -> list[str]:
        """The file names of each list's feeds."""
        formats = (self.get("outputformats") or {}).items()
        names = [each.get("basename") for key, each in formats if re.search("rss|atom|feed", key)]
        return [f"{name}.xml" for name in texts(["index", *names])]

    def get(self, path: str) -> Any:
        value: Any = self.settings
        for step in path.lower().split("."):
            value = value.get(step) if isinstance(value, dict) else None
        return value


def read_languages(folder: Folder) -> dict[str, Language]:
    """The site's languages, the default one first."""
    config = _read(folder)
    declared = {key: table or {} for key, table in (config.get("languages") or {}).items() if key[0] != "_"}
    named = str(config.get("defaultcontentlanguage") or "").lower()
    default = named or ("en" if "en" in declared or not declared else next(iter(declared)))
    tables: Table = {default: {}} | declared
    languages = {}
    for key, own in tables.items():
        settings = merged(config, own)
        code = str(settings.get("languagecode") or settings.get("locale") or "")
        tag = code if code and (not declared or "languagecode" in own or "locale" in own) else key
        if not declared and code.startswith("en") and not key.startswith("en"):
            tag = key  # a new site's en-us is often left in place
        tag = tag if declared or code or named else ""
        in_subdir = flag(config.get("defaultcontentlanguageinsubdir")) and not own.get("baseurl")
        disabled = flag(own.get("disabled")) or key in texts(config.get("disablelanguages"))
        prefix = key if key != default or in_subdir else ""
        languages[key] = Language(
            key, tag, prefix, not disabled, time_zone(settings.get("timezone") or ""), settings
        )
    return languages


def mounted(language: Language, component: str) -> list[tuple[str, str, str]]:
    """The folders that make up `content`, `static` or `assets`, each with its place and language."""
    mounts = []
    for mount in language.get("module.mounts") or []:
        top, _, place = str(mount.get("target", "")).partition("/")
        if top == component:
            matrix = (mount.get("sites") or {}).get("matrix") or {}
            key = "".join(texts(mount.get("lang") or matrix.get("languages"))[:1]).lower()
            mounts.append((posixpath.normpath(mount["source"]), place, key))
    folders = texts(language.get(component.replace("assets", "asset") + "dir")) or [component]
    return mounts or [(posixpath.normpath(name), "", language.key) for name in folders]


def merged(base: Table, over: Table) -> Table:
    return base | {
        key: merged(base[key], value)
        if isinstance(value, dict) and isinstance(base.get(key), dict)
        else value
        for key, value in over.items()
    }


def lowered(value: Any) -> Any:
    """Hugo ignores the case of names."""
    if isinstance(value, dict):
        return {str(key).lower(): lowered(inner) for key, inner in value.items()}
    return value


def _read(folder: Folder) -> Table:
    config: Table = lowered(read_config(folder, *ROOT_FILES))
    for name in (*folder.walk("config/_default"), *folder.walk("config/production")):
        if name.rpartition(".")[2] not in FORMS:
            continue
        topic, *middle, _ = posixpath.basename(name).lower().split(".")  # as in params.zh.toml
        table = lowered(read_config(folder, name))
        if (
            topic not in ("hugo", "config")
            and list(table) != [topic]
            and not (topic == "languages" and middle)
        ):
            table = {topic: table}
        config = merged(config, {"languages": {middle[0]: table}} if middle else table)
    return config
