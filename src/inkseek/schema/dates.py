"""Dates are milliseconds since 1970. One without a time zone is in UTC, whatever the machine's zone."""

import re
from calendar import monthrange
from datetime import UTC, datetime, timedelta, timezone

from inkseek.schema.paths import Scalar

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MILLISECOND = timedelta(milliseconds=1)
EARLIEST = (datetime.min.replace(tzinfo=UTC) - EPOCH) // MILLISECOND
LATEST = (datetime.max.replace(tzinfo=UTC) - EPOCH) // MILLISECOND

DATE = re.compile(
    r"(\d{4})(?:[-/](\d\d?)(?:[-/](?P<day>\d\d?)"
    r"(?:[T ](\d\d?)(?::(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)?)? ?(Z|[+-]\d\d(?::?\d\d)?)?)?)?)?",
    re.ASCII,
)
NOW = re.compile(r"now((?:[+-]\d{1,9}[yMwdhms]){0,9})(?:/([yMwdhms]))?", re.ASCII)
SECONDS = {"w": 604_800, "d": 86_400, "h": 3600, "m": 60, "s": 1}
MONTHS = {"y": 12, "M": 1}

MONTH_NAMES = "january february march april may june july august september october november december"
MONTH_NUMBERS = {name[:n]: at for at, name in enumerate(MONTH_NAMES.split(), 1) for n in (3, 4, len(name))}
ZONE_HOURS = {"z": 0, "ut": 0, "utc": 0, "gmt": 0, "cet": 1, "cest": 2, "jst": 9, "kst": 9, "hkt": 8}
ZONE_HOURS |= {
    "edt": -4,
    "est": -5,
    "cdt": -5,
    "cst": -6,
    "mdt": -6,
    "mst": -7,
    "pdt": -7,
    "pst": -8,
}  # as in e-mail
YEAR_AFTER_TIME = re.compile(r"( \d\d:\d\d.*) (\d{4})$")  # as the date command prints it
WRITTEN = re.compile(
    r"""(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}\.?,?\s)?
    (\d{4}|\d\d?|[a-z]{3,9}) (?:st|nd|rd|th)? (?:\sof\s|[-/.年]\s?|\s(?=[a-z])|(?<=[a-z])\s)
    (\d\d?|[a-z]{3,9}) (?:st|nd|rd|th)? (?:\.?,?\s|[-/.,月])
    (\d{4}|\d\d?) 日?
    (?:(?:t|,?\s(?:at\s)?|(?<=日)) (\d\d?):(\d\d?) (?::(\d\d?)(?:[.,](\d+))?)? (?:\s?([ap])\.?m\.?)?)?
    \s?([a-z]{1,4})? (?:([-+])(\d\d?):?(\d\d)? (?:\s\(?[a-z\s]{3,40}\)?)?)?""",
    re.X | re.ASCII,
)


def is_date(text: str) -> bool:
    """Whether a text is plainly a date: a real day, with or without a time. "1984" is not."""
    if not (match := DATE.fullmatch(text)) or not match["day"]:
        return False
    try:
        to_millis(text)
    except ValueError:
        return False
    return True


def to_millis(value: Scalar, *, round_up: bool = False) -> int:
    """Read an ISO 8601 date or a count of milliseconds, or raise ValueError.

    `round_up` takes the end of a day, hour or minute that is given without its smaller parts.
    """
    if isinstance(value, str) and (match := DATE.fullmatch(value)):
        year, month, day, hour, minute, second, fraction, zone = match.groups()
        last_hour, last, last_fraction = ("23", "59", "999") if round_up else ("0", "0", "0")
        value = _millis(
            datetime.fromisoformat(
                f"{year}-{month or 1:0>2}-{day or 1:0>2}T{hour or last_hour:0>2}:{minute or last:0>2}"
                f":{second or last:0>2}.{fraction or last_fraction}{zone or 'Z'}"
            )
        )
    if isinstance(value, bool) or not EARLIEST <= float(value) <= LATEST:
        raise ValueError(f"{value!r} is not a date")
    return int(float(value))


def bound_millis(value: Scalar, *, round_up: bool = False) -> int:
    """As `to_millis`, for a query, where `now`, `now-7d` and `now-1M/d` work too. `gt` and `lte` round up."""
    if not isinstance(value, str) or not (match := NOW.fullmatch(value)):
        return to_millis(value, round_up=round_up)
    moment = datetime.now(UTC)
    try:
        for count, unit in re.findall(r"([+-]\d+)(\w)", match[1]):
            moment = _add(moment, int(count), unit)
        if unit := match[2]:
            moment = _add(_floor(moment, unit), 1, unit) - MILLISECOND if round_up else _floor(moment, unit)
    except OverflowError:
        raise ValueError(f"{value!r} is too far from now") from None
    return _millis(moment)


def read_written(text: str, day_first: bool | None = None) -> datetime:
    """A date as people write it, with a zone only if it names one. Raises ValueError.

    Without `day_first`, 01/02/2024 is refused. So is any two-digit year.
    """
    tidy = YEAR_AFTER_TIME.sub(r" \2\1", " ".join(text[:100].lower().split()))
    if not (match := WRITTEN.fullmatch(tidy)):
        raise ValueError(text)
    first, second, third, hour, minute, seconds, fraction, half, zone, sign, hours, minutes = match.groups("")
    if first.isdigit() and len(first) == 4:
        year, month, day = first, second, third
    elif first.isalpha() or (second.isdigit() and day_first is False):
        month, day, year = first, second, third
    else:
        day, month, year = first, second, third
    unordered = day_first is None and len(first) < 4 and (first + second).isdigit()
    if unordered or len(year) != 4 or (zone and zone not in ZONE_HOURS):
        raise ValueError(text)
    offset = timedelta(hours=int(hours or 0), minutes=int(minutes or 0))
    offset = timedelta(hours=ZONE_HOURS.get(zone, 0)) + (-offset if sign == "-" else offset)
    return datetime(
        int(year),
        MONTH_NUMBERS.get(month) or int(month),
        int(day),
        int(hour) % 12 + 12 * (half == "p") if half else int(hour or 0),
        int(minute or 0),
        int(seconds or 0),
        int(fraction[:6].ljust(6, "0")),
        timezone(offset) if zone or sign else None,
    )


def from_millis(millis: float) -> str:
    return (EPOCH + millis * MILLISECOND).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _millis(moment: datetime) -> int:
    return (moment - EPOCH) // MILLISECOND


def _add(moment: datetime, count: int, unit: str) -> datetime:
    if unit in SECONDS:
        return moment + timedelta(seconds=count * SECONDS[unit])
    year, month = divmod(moment.year * 12 + moment.month - 1 + count * MONTHS[unit], 12)
    return moment.replace(year, month + 1, min(moment.day, monthrange(year, month + 1)[1]))


def _floor(moment: datetime, unit: str) -> datetime:
    if unit in MONTHS:
        return datetime(moment.year, 1 if unit == "y" else moment.month, 1, tzinfo=UTC)
    monday = datetime(1970, 1, 5, tzinfo=UTC)
    return moment - (moment - monday) % timedelta(seconds=SECONDS[unit])
