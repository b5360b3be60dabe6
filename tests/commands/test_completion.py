"""Tab in the real shells."""

import os
import pty
import re
import select
import subprocess

import pytest

from harness.world import PROGRAM
from tests.support.programs import require

COMPLETED = {
    "afterword han": "afterword handoff",
    "afterword search --all": "afterword search --all-projects",
    "afterword team att": "afterword team attach",
    "afterword install cl": "afterword install claude-code",
    "afterword config session_": "afterword config session_budget",
    "afterword config recall fi": "afterword config recall first",
    "afterword remember --kind les": "afterword remember --kind lesson",
    "afterword import mem": "afterword import memories.jsonl",
}


@pytest.fixture
def place(tmp_path):
    (tmp_path / "memories.jsonl").touch()
    path = f"{PROGRAM.parent}:{os.environ['PATH']}"
    yield {"cwd": tmp_path, "env": {"HOME": str(tmp_path), "PATH": path, "TERM": "xterm"}}
    assert not list(tmp_path.rglob("afterword")), "completing opened the vault"


@pytest.mark.parametrize(
    ("shell", "option", "first"),
    [("bash", "--norc", "true"), ("zsh", "-f", "bindkey -e; autoload compinit; compinit -u -D")],
)
def test_tab_completes_commands_flags_and_values(place, shell, option, first):
    keyboard, terminal = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    command = [require(shell), option, "-i"]
    with subprocess.Popen(command, start_new_session=True, **streams, **place) as process:
        os.close(terminal)

        def printed_by(keys):
            """Ctrl-A goes back to the start of the line, which is then printed and not run."""
            os.write(keyboard, f"{keys}\x01printf '<%s>\\n' \"\x05\"\n".encode())
            screen = b""
            while not (found := re.search(rb"<([^%<>]*)>\r\n", screen)):
                assert select.select([keyboard], [], [], 60)[0], screen
                screen += os.read(keyboard, 4096)
            return found[1].decode().strip()

        try:
            os.write(keyboard, f'{first}; eval "$(afterword completion {shell})"\n'.encode())
            assert {typed: printed_by(f"{typed}\t") for typed in COMPLETED} == COMPLETED
        finally:
            process.kill()
            os.close(keyboard)


def test_fish_completes_commands_flags_and_values(place):
    asking = "".join(f"; complete -C '{typed}'" for typed in COMPLETED)
    command = [require("fish"), "--no-config", "-c", f"afterword completion fish | source{asking}"]
    lines = subprocess.check_output(command, text=True, **place).splitlines()
    assert [line.split("\t")[0] for line in lines] == [t.split()[-1] for t in COMPLETED.values()]
