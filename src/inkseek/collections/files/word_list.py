"""A word list: one text a line, perhaps each with a tab and a weight after it."""

import re
from collections.abc import Iterator

from inkseek.collections.files.text_file import Progress, TextFile
from inkseek.schema.definition import Source

WEIGHTED = re.compile(r"([^\t]*\S) *\t *(\d{1,18}(\.\d+)?)", re.ASCII)


def is_weighted_list(file: TextFile) -> bool:
    return all(WEIGHTED.fullmatch(line.strip()) for line in file.head_lines())


def read_words(file: TextFile, progress: Progress | None) -> Iterator[tuple[int, Source]]:
    weighted = is_weighted_list(file)
    for number, line in enumerate(file.lines(progress), 1):
        text = line.lstrip("\ufeff").strip()  # files that were joined keep a byte-order mark each
        if weighted and (match := WEIGHTED.fullmatch(text)):
            yield number, {"text": match[1], "weight": float(match[2]) if match[3] else int(match[2])}
        elif text:
            yield number, {"text": text}
