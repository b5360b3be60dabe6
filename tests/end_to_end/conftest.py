import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from harness.world import World
from tests.support.claude_code import ClaudeCode
from tests.support.codex import Codex
from tests.support.opencode import OpenCode


@pytest.fixture(scope="module")
def machine(model_files, gate):
    """One world for a whole module, with a name that needs quoting (P63)."""
    world = World(Path(tempfile.mkdtemp(prefix="aw")).resolve(), "Zoë O'Neil")
    yield world
    world.stop()
    shutil.rmtree(world.root)


@pytest.fixture(scope="module")
def clients(machine):
    """The three real clients, with Afterword installed in each."""
    kinds = {"codex": Codex, "claude-code": ClaudeCode, "opencode": OpenCode}
    with ExitStack() as stack:
        clients = {
            h: stack.enter_context(kind(machine.env, machine.repo)) for h, kind in kinds.items()
        }
        machine.run("install", *clients)
        clients["codex"].trust_hooks()
        yield clients


@pytest.fixture
def repo(machine):
    """A project of this test's own, with the daemon idle."""
    folder = machine.make_repo(f"shop{len(list(machine.root.glob('work/*')))}")
    machine.settle()
    return folder


@pytest.fixture(scope="module")
def _trusting_codex(machine):
    with Codex(machine.env, machine.repo) as client:
        machine.run("install", "codex")
        client.trust_hooks()
        yield client


@pytest.fixture
def codex(_trusting_codex, machine, repo, monkeypatch):
    """Codex alone. It and the machine's commands work in this test's own project."""
    monkeypatch.setattr(_trusting_codex, "folder", repo)
    monkeypatch.setattr(machine, "_repo", repo)
    yield _trusting_codex
    machine.paths.settings.unlink(missing_ok=True)
