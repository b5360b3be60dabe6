"""Questions for git that are asked once, and waited for only as long as a hook can afford."""

import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from typing import Any, TypeVar

from afterword.repo.git import NoAnswer

T = TypeVar("T")

_MOST_ANSWERS = 4_096
_RETRY_SECONDS = 300  # After git itself ran out of time.


class GitAnswers:
    """It needs no lock: at worst, two threads both ask git."""

    def __init__(self) -> None:
        self._known: dict[Hashable, tuple[Future[Any], float]] = {}
        self._deadline = 0.0

    def within(self, seconds: float) -> "GitAnswers":
        """The same answers, for somebody who can wait this long for new ones in all."""
        view = GitAnswers()
        view._known, view._deadline = self._known, time.monotonic() + seconds
        return view

    def get(self, question: Callable[..., T], *arguments: Hashable, state: Hashable = ()) -> T:
        """The answer stands for as long as `state` does. A late one serves the next caller."""
        key, now = (question, arguments, state), time.monotonic()
        future, asked = self._known.get(key, (None, now))
        failed = future and future.done() and future.exception()
        seconds = 0.0
        if not future or (failed and now - asked > _RETRY_SECONDS):
            if (seconds := self._deadline - now) <= 0:
                raise NoAnswer
            if len(self._known) >= _MOST_ANSWERS:
                self._known.clear()
            future = Future()
            self._known[key] = future, now
            threading.Thread(target=_ask, args=(future, question, arguments), daemon=True).start()
        try:
            answer: T = future.result(seconds)
        except TimeoutError:
            raise NoAnswer from None
        return answer


def _ask(future: Future[T], question: Callable[..., T], arguments: tuple[Hashable, ...]) -> None:
    try:
        future.set_result(question(*arguments))
    except Exception as error:
        future.set_exception(error)
