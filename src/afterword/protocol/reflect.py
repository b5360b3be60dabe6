"""Reflecting: the daemon says what a model is to read, and checks what it answered.

The command talks to the model, so the daemon needs no sign-in and no network.
"""

from msgspec import Struct

from afterword.protocol import HOUR, Request


class Job(Struct, frozen=True):
    run: str  # A random id.
    batch_tokens: int
    overhead: int = 0  # The tokens that a client adds to each batch.
    deep: bool = False
    again: bool = False  # Earlier runs do not count.


class Plan(Struct, frozen=True):
    turns: int
    batches: int
    tokens: int


class PlanReflection(Request[Plan], frozen=True):
    job: Job

    patience = HOUR


class Batch(Struct, frozen=True):
    instructions: str = ""
    text: str = ""  # Empty if none of the turns has anything for a model to read.
    tokens: int = 0
    covered: tuple[str, ...] = ()  # The turns that count as read afterwards.
    turns: tuple[str, ...] = ()  # Those in the text, where the first is number 1.
    rules: tuple[str, ...] = ()  # The known ones, where the first is R1.
    notes: tuple[str, ...] = ()  # Where the first is N1.


class NextBatch(Request[Batch], frozen=True):
    """It covers no turn when all are read, or when the next would take too many tokens."""

    job: Job
    skip: tuple[str, ...] = ()
    most_tokens: int | None = None


class Taken(Struct, frozen=True):
    understood: bool = True  # Otherwise nothing was changed.
    notes: int = 0
    discarded: int = 0  # Rules and notes that their turns do not bear out.


class TakeAnswer(Request[Taken], frozen=True):
    job: Job
    batch: Batch
    answer: str
