import json
import os
import shlex
import shutil
import tomllib
from pathlib import Path

import pytest

from afterword.errors import AfterwordError
from afterword.hosts import Wiring
from afterword.hosts.codex import setup, trust
from afterword.hosts.config import originals
from afterword.system import files
from afterword.system.paths import Paths
from tests.support.codex import Codex

SAMPLES = Path(__file__).parents[1] / "samples/config"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    home = tmp_path / "codex"
    home.mkdir()
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("CODEX_HOME", str(home))
    return home


@pytest.fixture
def paths(tmp_path):
    paths = Paths.find(tmp_path / "Zoë O'Neil")
    files.write(paths.launcher, b"#!/bin/sh\n", 0o700)
    return paths


@pytest.fixture
def codex(tmp_path, monkeypatch):
    with Codex(os.environ, tmp_path) as codex:
        monkeypatch.setenv("PATH", str(Path(codex.program).parent), prepend=os.pathsep)
        yield codex


def install(paths, **halves):
    originals.apply(setup.install(Wiring(paths, **halves)), paths)


def problems(paths, ask_host=False):
    findings = setup.check(paths, ask_host=ask_host)
    return " ".join(f"{each.detail} {each.remedy}" for each in findings if not each.ok)


def hooks(home):
    return json.loads((home / "hooks.json").read_text())["hooks"]


def test_install_adds_hooks_a_server_and_skills(home, paths):
    install(paths)
    [[prompt]] = [group["hooks"] for group in hooks(home)["UserPromptSubmit"]]
    words = [str(paths.launcher), "hook", "codex", "recall", "||", "true"]
    assert shlex.split(prompt["command"]) == words
    server = {"command": str(paths.launcher), "args": ["mcp", "--host", "codex"]}
    config = tomllib.loads((home / "config.toml").read_text())
    assert config == {"mcp_servers": {"afterword": server}}
    skills = list(home.glob("skills/*/SKILL.md"))
    assert len(skills) == 4
    assert all(f"\nname: {skill.parent.name}\n" in skill.read_text() for skill in skills)


def test_uninstall_leaves_nothing(home, paths):
    home.rmdir()
    install(paths)
    originals.apply(setup.uninstall(paths), paths)
    assert not home.exists()
    assert setup.check(paths, ask_host=True) == []


def test_other_hooks_keep_their_positions(home, paths):
    shutil.copy(SAMPLES / "codex-hooks.json", home / "hooks.json")
    before = hooks(home)
    install(paths)
    assert hooks(home)["Stop"][:-1] == before["Stop"]


def test_a_handler_added_to_our_group_outlives_us(home, paths):
    install(paths)
    events = hooks(home)
    theirs = {"type": "command", "command": "echo afterword-launcher"}
    events["Stop"][0]["hooks"].append(theirs)
    (home / "hooks.json").write_text(json.dumps({"hooks": events}))
    originals.apply(setup.uninstall(paths), paths)
    assert hooks(home) == {"Stop": [{"hooks": [theirs]}]}


def test_switching_to_one_half_removes_the_other(home, paths):
    install(paths)
    install(paths, hooks=False)
    assert sorted(os.listdir(home)) == ["config.toml", "skills"]
    install(paths, mcp=False)
    assert os.listdir(home) == ["hooks.json"]


def test_a_broken_file_keeps_the_others_from_changing(home, paths):
    (home / "config.toml").write_text("model = 1\nmodel = 2\n")
    with pytest.raises(AfterwordError, match=r"config\.toml.*line 2"):
        install(paths)
    assert os.listdir(home) == ["config.toml"]
    assert "config.toml" in problems(paths)


def test_a_foreign_server_with_our_name_is_left_alone(home, paths):
    text = '[mcp_servers.afterword]\ncommand = "theirs"\n'
    (home / "config.toml").write_text(text)
    with pytest.raises(AfterwordError, match="another MCP server"):
        install(paths)
    originals.apply(setup.uninstall(paths), paths)
    assert (home / "config.toml").read_text() == text


def test_check_says_that_hooks_are_switched_off(home, paths):
    shutil.copy(SAMPLES / "codex-inline-crlf.toml", home / "config.toml")
    install(paths)
    assert "switched off" in problems(paths)


def test_check_misses_a_hook(home, paths):
    install(paths)
    events = hooks(home)
    del events["Stop"]
    (home / "hooks.json").write_text(json.dumps({"hooks": events}))
    assert "no hook for Stop" in problems(paths)


def test_check_misses_the_launcher(paths):
    install(paths)
    paths.launcher.unlink()
    assert "is missing" in problems(paths)


def test_check_notices_another_home(paths, tmp_path):
    install(Paths.find(tmp_path / "earlier"))
    assert "another home" in problems(paths)


@pytest.mark.parametrize("ask_host", [False, True])
def test_check_follows_the_trust_that_codex_records(codex, paths, tmp_path, ask_host):
    install(paths)
    assert "8 of 8 hooks await" in problems(paths, ask_host)
    codex.trust_hooks()
    install(paths)
    assert problems(paths, ask_host) == ""
    moved = Paths.find(tmp_path / "moved")
    install(moved)
    assert "8 of 8 hooks await" in problems(moved, ask_host)


def test_codex_is_asked_why_it_drops_the_file(codex, home, paths):
    (home / "hooks.json").write_text('{"stray": 1}')
    install(paths)
    assert "stray" in problems(paths, ask_host=True)


def test_a_codex_that_hangs_is_given_up_on(paths, tmp_path, monkeypatch):
    files.write(tmp_path / "bin/codex", b"#!/bin/sh\nsleep 600\n", 0o700)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    monkeypatch.setattr(trust, "_ASK_SECONDS", 0.1)
    install(paths)
    assert "gave no answer" in problems(paths, ask_host=True)
