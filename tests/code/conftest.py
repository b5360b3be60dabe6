import pytest

from benchmarks.code_cases import FILES
from tests.support.desk import Desk
from tests.support.local import local, make_local  # noqa: F401


@pytest.fixture
def desk(local, monkeypatch):  # noqa: F811
    """Hooks wait for git only briefly, and no test may depend on the machine's speed."""
    for name in (
        "recall.pipeline.GIT_SECONDS",
        "capture.intake._SEARCH_SECONDS",
        "daemon.replies.advising._GIT_SECONDS",
        "daemon.replies.advising._DERIVING_SECONDS",
        "daemon.replies.recalling._RECALL_SECONDS",
        "daemon.replies.recalling._PREPARE_SECONDS",
        "daemon.requests.call._GIT_SECONDS",
    ):
        monkeypatch.setattr(f"afterword.{name}", 60)
    return Desk(local, "shop", FILES)
