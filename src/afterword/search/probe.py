"""One segment of a query, set against one shard."""

import numpy as np
from numpy.typing import NDArray

from afterword.search import phrasing, words
from afterword.search.encoder import Encoding
from afterword.search.shard import Floats, Mask, Rows, Shard, largest

# All from benchmarks/recall.py.
_PRIOR_PASSAGES = 200  # In a young vault every word is rare, and these temper that.
_EVERYDAY_WEIGHT = 0.5
_COVERAGE_DAMPING = 0.5  # One matching word is less proof than five.
_MOST_TERMS = 40
# Without a vector, what coverage says about the two similarities: a floor and a slope.
_COSINE_GUESS = 0.17, 0.6
_MAXSIM_GUESS = 0.3, 0.55


def weights(shard: Shard, terms: list[str]) -> tuple[Floats, Rows]:
    """How telling each term is here, from 0 to 1, and how many passages hold it."""
    numbers = [words.number(term) for term in terms]
    counts = shard.postings.count(numbers, np.zeros(1), np.array([shard.size]))[:, 0]
    total = shard.size + _PRIOR_PASSAGES
    rarity = np.log(total / (counts + 0.5)) / np.log(2 * total)
    everyday = [_EVERYDAY_WEIGHT if phrasing.is_everyday(term) else 1 for term in terms]
    return (rarity * everyday).astype(np.float32), counts


class Probe:
    def __init__(self, shard: Shard, text: str, encoding: Encoding | None) -> None:
        self.shard, self.encoding = shard, encoding
        terms = sorted(words.terms(text))
        worth, _ = weights(shard, terms)
        self.weights = dict(
            sorted(zip(terms, worth.tolist(), strict=True), key=lambda t: -t[1])[:_MOST_TERMS]
        )
        self._numbers = [words.number(term) for term in self.weights]
        self._shares = np.array([*self.weights.values()], np.float32)
        self._shares /= _COVERAGE_DAMPING + self._shares.sum()
        self.most_coverage = float(self._shares.sum())
        self.coverage = np.zeros(shard.size, np.float32)  # The share of the terms in each row.
        for share, rows in zip(self._shares, shard.postings.rows(self._numbers), strict=True):
            self.coverage[rows] += share
        self.token_weights = self._weigh_tokens(words.split(text))

    def pool(self, allowed: Mask, limit: int) -> Rows:
        """The rows that are closest in words, and those that are closest in meaning."""
        by_words = largest(self.coverage * allowed, limit)
        if not self.encoding:
            return by_words
        return np.concatenate([by_words, self.shard.nearest(self.encoding.vector, allowed, limit)])

    def cosine(self, vectors: Floats, coverage: Floats) -> Floats:
        guess: Floats = _COSINE_GUESS[0] + _COSINE_GUESS[1] * coverage
        if not self.encoding or not vectors.size:
            return guess
        cosines = vectors @ self.encoding.vector
        return np.where(cosines == 0, guess, cosines)

    def maxsim(self, closest: NDArray[np.float32], coverage: Floats) -> Floats:
        """`closest` holds, by passage, each token's best cosine; NaN for one without vectors."""
        guess = _MAXSIM_GUESS[0] + _MAXSIM_GUESS[1] * coverage
        if not closest.size:
            return guess
        means = closest @ self.token_weights
        return np.where(np.isnan(means), guess, means)

    def coverage_of(self, starts: Rows, ends: Rows) -> Floats:
        """The share of the terms in each range of rows."""
        held = self.shard.postings.count(self._numbers, starts, ends) > 0
        shares: Floats = self._shares @ held.astype(np.float32)
        return shares

    def _weigh_tokens(self, text: list[str]) -> Floats:
        if not self.encoding or not len(self.encoding.words):
            return np.zeros(0, np.float32)
        origin = self.encoding.words
        by_word = [
            max((self.weights.get(term, 0.0) for term in words.word_terms(word)), default=0.0)
            for word in text[: origin[-1] + 1]
        ]
        # A word in many pieces counts for more than one in a single piece, but not many times more.
        shares = np.array(by_word)[origin] / np.sqrt(np.bincount(origin)[origin])
        return np.asarray(shares / (shares.sum() + 1e-9), np.float32)
