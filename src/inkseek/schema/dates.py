"""Dates are milliseconds since 1970. One without a time zone is in UTC, whatever the machine's zone."""

import re
from calendar import monthrange
from datetime import UTC, datetime, timedelta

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
