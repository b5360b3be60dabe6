"""The fitted weights of search and recall. `python -m benchmarks.fitting` writes their file."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace

from afterword.memory import Plain
from afterword.search.shard import Floats
from afterword.settings import DEFAULT_MODEL

FILE = Path(__file__).with_name("weights.json")
WORDS_ALONE = "words alone"

Linear = dict[str, float]  # Log-odds for each unit of a signal.


class Thresholds(Plain, frozen=True):
    """Each is passed when its weighted sum is at least zero."""

    known: Linear  # The history has something on the prompt's subject.
    opening: Linear  # It would help at a session's first prompt.
    later: Linear  # It would help at any other prompt.


class Weights(Plain, frozen=True):
    passage: Linear  # How well a passage matches a search.
    result: Linear  # A memory's place among a search's results.
    rank: Linear  # Which memory a prompt needs.
    revision: Linear  # Which later memory revises another.
    sentence: Linear  # Which sentence of a memory holds what is needed.
    thresholds: Thresholds


@cache
def fitted() -> dict[str, Weights]:
    """By the name of the model that they were fitted with."""
    return msgspec.json.decode(FILE.read_bytes(), type=dict[str, Weights])


def of(model: str, all_fitted: Mapping[str, Weights]) -> Weights:
    """Another model's cosines have an unknown scale, so its thresholds go by words alone."""
    if model in all_fitted:
        return all_fitted[model]
    return replace(all_fitted[DEFAULT_MODEL], thresholds=all_fitted[WORDS_ALONE].thresholds)


def weigh(signals: Mapping[str, Any], weights: Linear) -> Floats:
    """Each signal is one number, or an array with one for each option."""
    return np.asarray(sum(weight * signals[name] for name, weight in weights.items()), np.float32)
