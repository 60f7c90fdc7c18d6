"""What a user can say about an import."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True, kw_only=True)
class ImportOptions:
    dry_run: bool = False
    prune: bool = False  # trash the articles whose posts have left the source
    lang: str = ""  # overrides the source's languages
    media: Path | None = None  # another folder to look for files in
    download: bool = False  # fetch from the old site the files that no folder has
    old_url: str = ""  # the old site's address, where the source lacks it
    fields: dict[str, str] = field(default_factory=dict)  # our name for a field -> the source's
    draft_when: dict[str, str] = field(default_factory=dict)  # field -> the value that marks a draft
    shortcodes: dict[str, str] = field(default_factory=dict)  # name -> Markdown template
