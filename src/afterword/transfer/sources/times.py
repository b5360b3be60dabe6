"""Other programs' dates."""

from datetime import UTC, datetime

from afterword.transfer.sources.source import Source

When = str | float | None

_YEAR_3000 = 32_503_680_000


def moment(source: Source, value: When) -> float | None:
    """ISO 8601 (UTC unless it says otherwise), or seconds or milliseconds since 1970."""
    if not value:
        return None
    if 0 < (seconds := _seconds(value)) < _YEAR_3000:
        return seconds
    source.problem("A date was ignored; write it as in 2026-03-02T07:30:00Z.")
    return None


def dated(source: Source, value: When) -> float:
    """What has no date of its own takes the file's."""
    return moment(source, value) or source.modified


def _seconds(value: str | float) -> float:
    if not isinstance(value, str):
        return value / 1000 if value > _YEAR_3000 else value
    try:
        parsed = datetime.fromisoformat(value.strip())
    except ValueError:
        return _seconds(float(value)) if value.isdecimal() else 0
    return parsed.replace(tzinfo=parsed.tzinfo or UTC).timestamp()
