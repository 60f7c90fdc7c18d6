"""Dates as bloggers write them. The machine's time zone is never consulted."""

import re
from contextlib import suppress
from datetime import MAXYEAR, MINYEAR, UTC, datetime, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from inkseek.errors import BadInput
from inkseek.schema.dates import read_written

DATED_NAME = re.compile(r"(\d{4}-\d\d?-\d\d?)(?:[-_ ](.*))?", re.S)


def time_zone(name: str) -> tzinfo:
    try:
        return ZoneInfo(name) if name else UTC
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise BadInput(
            f"The site's time zone, {name!r}, is unknown. Use a name such as Asia/Shanghai."
        ) from None


def parse_date(value: object, zone: tzinfo = UTC) -> datetime | None:
    """A date with no offset of its own is in `zone`."""
    text = str(value or "").strip()
    if not text or text.startswith(("0000-00-00", "0001-01-01")):  # WordPress's and Go's "no date"
        return None
    try:
        moment = _read(text)
        moment = moment if moment.tzinfo else moment.replace(tzinfo=zone)
        if not MINYEAR < moment.year < MAXYEAR:  # some time zone could not show it
            raise OverflowError
    except (ValueError, OverflowError):
        raise BadInput(
            f"the date {text[:40]!r} is invalid or ambiguous; write it as 2024-01-31 18:30"
        ) from None
    return moment


def split_dated_name(stem: str, zone: tzinfo = UTC) -> tuple[datetime | None, str]:
    """The date and the rest of a file name such as 2024-01-31-hello."""
    if match := DATED_NAME.fullmatch(stem):
        with suppress(BadInput):
            return parse_date(match[1], zone), match[2] or stem
    return None, stem


def _read(text: str) -> datetime:
    if re.fullmatch(r"\d{9,10}(\.\d+)?|\d{12,13}", text):  # seconds or milliseconds since 1970
        return datetime.fromtimestamp(float(text) / (1000 if float(text) > 1e11 else 1), UTC)
    with suppress(ValueError):
        return read_written(text)
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    readings = set()
    for day_first in (True, False):
        with suppress(ValueError):
            readings.add(read_written(text, day_first))
    [only] = readings  # 31/01/2024 has one, and 01/02/2024 two
    return only
