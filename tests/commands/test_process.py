"""Commands that are started in unkind ways."""

import subprocess

import pytest

from afterword import commands, limits
from harness.world import PROGRAM
from tests.support.programs import linux_only

ASCII = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}


def shell(world, line):
    """With the program as `$0`."""
    command = ["sh", "-c", line, PROGRAM]
    return subprocess.run(command, cwd=world.repo, env=world.env, capture_output=True, text=True)


def test_closed_streams_count_as_empty_ones(world):
    assert shell(world, '"$0" remember Deploys are on Tuesdays <&- >&- 2>&-').returncode == 0
    assert "confirm with --yes" in shell(world, '"$0" forget --last <&-').stderr
    assert "use --password-stdin" in shell(world, '"$0" password <&-').stderr
    assert shell(world, '"$0" import 2>&-').returncode == 0
    assert world.texts() == ["Deploys are on Tuesdays"]


@linux_only
def test_output_to_a_full_disk_fails_in_one_sentence(world):
    done = shell(world, '"$0" config >/dev/full')
    [line] = done.stderr.splitlines()
    assert (done.returncode, "No space left" in line) == (1, True)


def test_text_and_paths_are_utf8_under_any_locale(make_world):
    """P64"""
    world = make_world("Zoë")
    assert world.json("remember", "Việt Привет", env=ASCII)["text"] == "Việt Привет"
    assert str(world.paths.settings) in world.run("config", env=ASCII).stdout


def test_a_note_can_come_from_standard_input(world):
    assert world.json("remember", "-", stdin="\ufeffOne.\r\nTwo.\r\n")["text"] == "One.\nTwo."
    assert f"{limits.NOTE_CHARS:,}" in shell(world, 'yes | "$0" remember -').stderr


def test_what_concerns_no_project_works_in_a_deleted_folder(world):
    world.run("remember", "Deploys are on Tuesdays")
    for words in ("config recall first", "export ~/all.jsonl"):
        done = shell(world, f'mkdir gone; cd gone; rmdir ../gone; "$0" {words}')
        assert done.returncode == 0, done.stderr


def test_a_list_shows_where_a_prompt_ends(world):
    world.session().turn("use redis", "ok")
    world.settle()
    assert "use redis | ok" in world.run("list").stdout


def test_help_is_a_command_and_a_slip_gets_a_suggestion(capsys):
    assert commands.main(["help"]) == 0
    assert "usage: afterword COMMAND" in capsys.readouterr().out
    with pytest.raises(SystemExit):
        commands.main(["help", "search"])
    assert "usage: afterword search" in capsys.readouterr().out
    assert commands.main(["serch"]) == 2
    assert "try `afterword search`" in capsys.readouterr().err


@pytest.mark.parametrize("words", [["--help"], ["status"], ["search", "invoice"]])
def test_quick_commands_import_nothing_heavy(world, words):
    world.status()  # Starting the daemon takes more.
    log = world.run(*words, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "afterword.commands" in loaded
    assert not loaded & {"inspect", "numpy", "tomlkit", "apsw", "keyring", "pydantic", "asyncio"}
    assert not loaded & {"subprocess", "tempfile", "shutil", "difflib", "argcomplete", "socket"}
