"""Spending a budget of characters on the sentences that are most likely to hold what is needed."""

import math
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from afterword.search import passages, phrasing, words
from afterword.search.passages import Passage

# Log-odds that a sentence is the one that tells, among those of its memory. benchmarks/fitting.py
TELLS = {
    "passage": 0.8,
    "coverage": 1.3,
    "length": 1.3,
    "place": 0.3,
    "code": 1.3,
    "name": 1.1,
    "number": 0.5,
    "rule": 0.4,
    "change": 0.6,
    "process": -0.6,
    "outcome": -2.3,
    "prompt": 1.2,
}

_SHORTEST = 30
_NAME = re.compile(r"[a-z][A-Z]|\w_\w|\*\*|(?<=[a-z] )[A-Z]\w")
_NUMBER = re.compile(r"\d")


class Sentence(NamedTuple):
    passage: int  # Its passage's place in the memory,
    place: int  # and its own in the passage.
    text: str
    terms: set[str]
    signals: dict[str, float]


def sentences(
    found: Mapping[int, tuple[Passage, float]], asked: Mapping[str, float]
) -> list[Sentence]:
    """Of one memory's passages, each given with its score. `asked` weighs the prompt's terms."""
    best, total = max(score for _, score in found.values()), 0.5 + sum(asked.values())
    return [
        Sentence(
            number,
            place,
            text,
            terms,
            signals
            | {
                "passage": score - best,
                "coverage": sum(asked[t] for t in terms & asked.keys()) / total,
            },
        )
        for number, (passage, score) in found.items()
        for place, (text, terms, signals) in enumerate(_cut(passage))
    ]


def shares(of_memory: list[Sentence]) -> list[float]:
    odds = [math.exp(sum(TELLS[k] * v for k, v in s.signals.items())) for s in of_memory]
    return [each / sum(odds) for each in odds]


def trimmed(passage: Passage, places: set[int]) -> Passage:
    """The passage with only some of its sentences, and a mark where others were."""
    text, cut = "", _cut(passage)
    for place in sorted(places):
        text += "… " * (place > 0 and place - 1 not in places) + cut[place][0]
    return replace(passage, text=text.strip() + " …" * (len(cut) - 1 not in places))


@lru_cache(maxsize=256)
def _cut(passage: Passage) -> list[tuple[str, set[str], dict[str, float]]]:
    texts = [""]
    whole = passage.source in ("outcome", "note", "choice")  # These are understood only entire.
    for sentence in [passage.text] if whole else passages.sentences(passage.text):
        if len(texts[-1]) >= _SHORTEST:
            texts.append("")
        texts[-1] += sentence
    if len(texts) > 1 and len(texts[-1]) < _SHORTEST // 2:
        texts[-2:] = ["".join(texts[-2:])]
    return [
        (
            text,
            words.terms(passage.gist if len(texts) == 1 else text),
            {
                "length": math.log(len(text) + 1),
                "place": place / len(texts),
                "code": min(text.count("`") // 2, 2) / 2,
                "name": bool(_NAME.search(text)),
                "number": bool(_NUMBER.search(text)),
                "rule": phrasing.states_rule(text),
                "change": phrasing.tells_of_change(text),
                "process": phrasing.reports_work(text),
                "outcome": passage.source == "outcome",
                "prompt": passage.source == "prompt",
            },
        )
        for place, text in enumerate(texts)
    ]
