"""Dates as bloggers write them. The machine's time zone is never consulted."""

import re
from contextlib import suppress
from datetime import MAXYEAR, MINYEAR, UTC, datetime, timedelta, timezone, tzinfo
from email.utils import parsedate_to_datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from inkseek.errors import BadInput

YEAR_FIRST = re.compile(
    r"""(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?
    (?:[T\s]{0,3}(\d\d?):(\d\d?)(?::(\d\d?)(?:[.,](\d+))?)?(?:\s?([ap])m)?)?
    \s{0,3}(?:(Z|UTC|GMT)?(?:([-+])(\d\d?):?(\d\d)?(?:\s[a-z]{3,5})?)?)""",
    re.X | re.I,
)
WITH_MONTH_NAMES = ("%B %d, %Y", "%b %d, %Y", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y", "%d-%b-%Y")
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
    if match := YEAR_FIRST.fullmatch(text):
        year, month, day, hour, minute, second = (int(part or 0) for part in match.groups()[:6])
        fraction, half, utc, sign, hours, minutes = match.groups("")[6:]
        if half:
            hour = hour % 12 + 12 * (half.lower() == "p")
        offset = timedelta(hours=int(hours or 0), minutes=int(minutes or 0))
        zone = timezone(-offset if sign == "-" else offset) if utc or sign else None
        return datetime(year, month, day, hour, minute, second, int(fraction[:6].ljust(6, "0")), zone)
    if re.fullmatch(r"\d{9,10}(\.\d+)?|\d{12,13}", text):  # seconds or milliseconds since 1970
        return datetime.fromtimestamp(float(text) / (1000 if float(text) > 1e11 else 1), UTC)
    for form in WITH_MONTH_NAMES:
        with suppress(ValueError):
            return datetime.strptime(text, form)  # noqa: DTZ007
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    if not re.search(r"\d{4}", text):
        raise ValueError("a two-digit year could be the day")
    return parsedate_to_datetime(text)
