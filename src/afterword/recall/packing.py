"""Fitting the chosen memories into the budget."""

from dataclasses import dataclass, field

from afterword.memory import Memory
from afterword.recall import excerpting, frame
from afterword.recall.excerpting import Sentence
from afterword.recall.frame import Excerpt
from afterword.search import words
from afterword.search.passages import Passage

# benchmarks/recall.py
_WORTH_A_CHARACTER = 1.6e-4  # The chance of helping that each character has to buy.
_LABEL_SHARE = 0.3  # A memory's date, id and heading are shared by its sentences.
_SAME_WORDS = 0.8
_WHOLE_FROM = 0.4  # A memory this likely to help has its best passage quoted whole.


@dataclass
class Contender:
    """A memory that may be injected."""

    memory: Memory
    score: float
    passages: dict[int, tuple[Passage, float]]  # With their scores, by place in the memory.
    chance: float = 0.0  # That it is the one that helps.
    reason: str = ""
    remarks: tuple[str, ...] = ()
    needs: "Contender | None" = None  # It is never injected without this, which revises it.
    taken: dict[int, set[int]] = field(default_factory=dict)  # Sentences, by passage.

    def excerpt(self) -> Excerpt:
        numbers = tuple(sorted(self.taken))
        cut = tuple(excerpting.trimmed(self.passages[n][0], self.taken[n]) for n in numbers)
        return Excerpt(self.memory, cut, numbers, self.remarks)


def pack(contenders: list[Contender], asked: dict[str, float], budget: int) -> None:
    """Fill in what is taken of each: the most likely sentences for their length first."""
    offers: list[tuple[float, Contender, Sentence]] = []
    for contender in contenders:
        sentences = excerpting.sentences(contender.passages, asked)
        label = _LABEL_SHARE * frame.label_chars(
            contender.memory, next(iter(contender.passages.values()))[0]
        )
        for sentence, share in zip(sentences, excerpting.shares(sentences), strict=True):
            rate = contender.chance * share / (len(sentence.text) + label)
            offers.append((rate, contender, sentence))
    offers.sort(key=lambda offer: -offer[0])
    room = budget - frame.FRAME_CHARS
    said: list[set[str]] = []

    def take(contender: Contender, sentence: Sentence) -> bool:
        nonlocal room
        if sentence.place in contender.taken.get(sentence.passage, ()):
            return True
        terms = words.terms(sentence.text)
        if any(_repeats(terms, other) for other in said):
            return False
        if not contender.taken and (reviser := contender.needs):
            best = (s for _, c, s in offers if c is reviser)
            if not reviser.taken and not any(take(reviser, s) for s in best):
                return False
        cost = len(sentence.text) + frame.JOINT_CHARS
        if not contender.taken:
            cost += frame.label_chars(contender.memory, contender.passages[sentence.passage][0])
            cost += sum(len(remark) + 2 for remark in contender.remarks)
        if cost > room:
            return False
        room -= cost
        contender.taken.setdefault(sentence.passage, set()).add(sentence.place)
        said.append(terms)
        return True

    for contender in contenders:
        if contender.chance >= _WHOLE_FROM:
            best = max(contender.passages, key=lambda number: contender.passages[number][1])
            for _, owner, sentence in offers:
                if owner is contender and sentence.passage == best:
                    take(contender, sentence)
    for rate, contender, sentence in offers:
        if rate >= _WORTH_A_CHARACTER or not said:
            take(contender, sentence)


def _repeats(terms: set[str], other: set[str]) -> bool:
    """A sentence that differs in a number says something else."""
    if any(term[0].isdigit() for term in terms ^ other):
        return False
    return len(terms & other) > _SAME_WORDS * len(terms | other)
