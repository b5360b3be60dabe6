"""A prompt or a search, cut down to the few segments that are worth matching."""

import re
from collections.abc import Callable
from datetime import datetime

from afterword.memory import Plain
from afterword.search import dates, passages, phrasing, words

# benchmarks/recall.py for what is found, benchmarks/speed.py for what it costs.
_WHOLE_CHARS = 220
_SEGMENT_CHARS = 130
_MOST_SEGMENTS = 6
_MOST_LINES = 80

_VARYING = re.compile(r"\d[\da-f]*")
_STAMP = re.compile(r"^[\W\dTZ]{8,}")


class Query(Plain, frozen=True):
    segments: tuple[str, ...]
    period: dates.Period | None = None

    @classmethod
    def of(cls, text: str, *, after: str = "") -> "Query":
        """`after` is the prompt before this one, which a short follow-up is read with."""
        text = text.strip()
        if after and phrasing.leans_on_context(text):
            text = f"{after[:_SEGMENT_CHARS]} {text}"
        elif len(text) > _WHOLE_CHARS:
            return cls(tuple(_segments(text)))
        period, rest = dates.find(text, datetime.now())
        return cls((rest if words.terms(rest) else text,), period)

    def strongest(self, promise: Callable[[list[str]], list[float]]) -> list[str]:
        """People say what they want first or last. Of the rest, the most promising."""
        if len(self.segments) <= _MOST_SEGMENTS:
            return list(self.segments)
        first, *middle, last = self.segments
        ranked = sorted(zip(promise(middle), middle, strict=True), reverse=True)
        return [first, last, *(segment for _, segment in ranked[: _MOST_SEGMENTS - 2])]


def _segments(text: str) -> list[str]:
    # A log repeats itself with other numbers, and one line of each shape is enough.
    shapes = {_VARYING.sub("", line): line for line in reversed(text.splitlines()) if line.strip()}
    lines = [_STAMP.sub("", line) for line in reversed(shapes.values())]
    if len(lines) > _MOST_LINES:
        middle = slice(_MOST_LINES // 2, -_MOST_LINES // 2)
        lines[middle] = [line for line in lines[middle] if "?" in line[-3:]]
    found = [piece for line in lines for piece in passages.pieces(line, _SEGMENT_CHARS)]
    return found if len(found) <= 2 * _MOST_LINES else found[:_MOST_LINES] + found[-_MOST_LINES:]
