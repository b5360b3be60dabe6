"""A prompt or a search, cut down to the text that is worth matching."""

import re
from datetime import datetime

from afterword.memory import Plain
from afterword.text import dates, english, words

_SHORT_CHARS = 220  # In a longer text, a date is more likely pasted than asked for.
_BEFORE_CHARS = 130
_MOST_CHARS = 4_000
_QUESTION_CHARS = 300

_VARYING = re.compile(r"\d[\da-f]*")
_STAMP = re.compile(r"^[\W\dTZ]{8,}")


class Query(Plain, frozen=True):
    text: str
    period: dates.Period | None = None

    @classmethod
    def of(cls, text: str, *, after: str = "") -> "Query":
        """`after` is the prompt before this one, which a short follow-up is read with."""
        text = text.strip()
        if after and english.leans_on_context(text):
            text = f"{after[:_BEFORE_CHARS]} {text}"
        elif len(text) > _SHORT_CHARS:
            return cls(_condensed(text))
        period, rest = dates.find(text, datetime.now())
        return cls(rest if words.terms(rest) else text, period)


def _condensed(text: str) -> str:
    """Questions go first, since the model reads only the start of a text."""
    shapes: dict[str, str] = {}  # A log repeats itself with other numbers.
    for line in text.splitlines():
        shapes.setdefault(_VARYING.sub("", line), _STAMP.sub("", line).strip())
    questions, others = [], []
    for line in filter(None, shapes.values()):
        if line.endswith(("?", "？")) and len(line) <= _QUESTION_CHARS:
            questions.append(line)
        else:
            others.append(line)
    whole = "\n".join([*questions, *others])
    if len(whole) <= _MOST_CHARS:
        return whole
    return f"{whole[: _MOST_CHARS * 3 // 4]}\n{whole[-_MOST_CHARS // 4 :]}"
