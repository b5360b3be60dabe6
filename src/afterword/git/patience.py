"""Questions for git that are asked once, and waited for only as long as a hook can afford."""

import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from typing import Any, TypeVar

from afterword.git.run import NoAnswer

T = TypeVar("T")

_MOST_ANSWERS = 4_096
_RETRY_SECONDS = 300  # After git itself ran out of time.

_answers: dict[Hashable, tuple[Future[Any], float]] = {}
_lock = threading.Lock()


def within(
    deadline: float, question: Callable[..., T], *arguments: Hashable, state: Hashable = ()
) -> T:
    """The answer, which stands for as long as `state` does. A late one serves the next caller."""
    key, now = (question, arguments, state), time.monotonic()
    with _lock:
        future, asked = _answers.get(key, (None, now))
        if future and future.done() and future.exception() and now - asked > _RETRY_SECONDS:
            future = None
        if new := not future:
            if now >= deadline:
                raise NoAnswer
            future = Future()
            _answers[key] = future, now
            if len(_answers) > _MOST_ANSWERS:
                del _answers[next(iter(_answers))]
    assert future
    if new:
        threading.Thread(target=_answer, args=(future, question, arguments), daemon=True).start()
    try:
        answer: T = future.result(max(deadline - now, 0) if new else 0)
    except TimeoutError:
        raise NoAnswer from None
    return answer


def _answer(future: Future[T], question: Callable[..., T], arguments: tuple[Hashable, ...]) -> None:
    try:
        future.set_result(question(*arguments))
    except Exception as error:
        future.set_exception(error)
