"""Which sentences of a memory are likeliest to hold what a prompt needs."""

import math
import re
from collections.abc import Sequence

import numpy as np

from afterword.recall.matches import Match
from afterword.recall.sentences import Sentence
from afterword.search.shard import Floats
from afterword.search.weights import Linear, weigh
from afterword.text import english, words

_LETTERS = re.compile(r"[^\W_]+")
_LOCATING_CHARS = 40


def shares(match: Match, sentences: Sequence[Sentence], weights: Linear) -> list[float]:
    """For each sentence, the chance that it is the one."""
    scores = weigh(signals(match, sentences), weights)
    odds = np.exp(scores - scores.max())
    return [float(each) for each in odds / odds.sum()]


def signals(match: Match, sentences: Sequence[Sentence]) -> dict[str, Floats]:
    asked = match.asked
    passages = {_letters(passage.text): value for passage, value in match.closeness.items()}
    lowest = min(passages.values(), default=0)

    def weight(text: str) -> float:
        return sum(asked[term] for term in words.terms(text) & asked.keys())

    def closeness(text: str) -> float:
        start = _letters(text)[:_LOCATING_CHARS]
        return next((value for passage, value in passages.items() if start in passage), lowest)

    rows = [
        {
            "length": math.log(len(sentence.text) + 5),
            "words": math.log1p(6 * weight(sentence.text)),
            "passage": closeness(sentence.text),
            "code": "`" in sentence.text,
            "conclusion": english.concludes(sentence.text),
            "place": sentence.number / len(sentences),
            "prompt": sentence.source == "prompt",
        }
        for sentence in sentences
    ]
    return {name: np.array([row[name] for row in rows], np.float32) for name in rows[0]}


def _letters(text: str) -> str:
    """What a sentence and its passage have in common, whatever Markdown one of them has."""
    return "".join(_LETTERS.findall(text))
