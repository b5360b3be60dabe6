from concurrent.futures import ThreadPoolExecutor

import pytest

from afterword import commands, settings
from afterword.system.paths import Paths


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setenv("AFTERWORD_HOME", str(tmp_path))
    monkeypatch.chdir("/")
    return Paths.find().settings


@pytest.mark.parametrize(
    ("words", "value"),
    [
        (["recall", "first"], "first"),
        (["capture_scripted", "false"], False),
        (["idle_minutes", "0.5"], 0.5),
        (["never_record_commands", "vault read", "pass"], ("vault read", "pass")),
        (["never_record_commands", '["a", "b"]'], ("a", "b")),
        (["never_record_paths", "[]"], ()),
        (["listed_paths", ".", "./src", "~/work", ".env"], ("/", "/src", "~/work", ".env")),
    ],
)
def test_a_setting_is_changed_and_reset_and_the_rest_of_the_file_stays(file, words, value):
    original = "# Mine.\nprompt_budget = 900  # Tight.\n"
    file.write_text(original)
    assert commands.main(["config", *words]) == 0
    assert getattr(settings.load(file), words[0]) == value
    assert commands.main(["config", words[0], "--reset"]) == 0
    assert file.read_text() == original


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["captur", "off"], "no setting"),
        (["capture", "no"], "one of full, conversation, off"),
        (["prompt_budget", "-1"], "0 or more"),
        (["capture_scripted", "maybe"], "true or false"),
        (["--reset"], "one setting"),
    ],
)
def test_a_bad_value_changes_nothing(file, capsys, words, cause):
    assert commands.main(["config", *words]) == 1
    assert cause in capsys.readouterr().err
    assert not file.exists()


def test_a_bad_value_in_the_file_can_be_corrected_and_bad_syntax_is_left_alone(file, capsys):
    file.write_text('recall = "never"\n')
    assert commands.main(["config", "recall", "off"]) == 0
    file.write_text("\nrecall = off\n")
    assert commands.main(["config", "recall", "off"]) == 1
    assert "line 2" in capsys.readouterr().err
    assert file.read_text() == "\nrecall = off\n"


def test_capture_off_takes_effect_at_once_and_ends_at_once(world):
    """P44."""
    session = world.session()
    world.run("config", "capture", "off")
    session.turn("canary")
    assert world.json("config")["capture"] == "off"
    world.run("config", "capture", "--reset")
    session.turn("Kept.")
    assert world.texts() == ["Kept.\n\nDone."]
    assert "canary" not in world.opened()


def test_an_empty_word_clears_a_list_and_names_no_model(file):
    assert commands.main(["config", "never_record_paths", ""]) == 0
    assert commands.main(["config", "model", ""]) == 1
    assert settings.load(file) == settings.Settings()


def test_windows_line_endings_stay_and_utf16_is_refused_with_the_remedy(file, capsys):
    file.write_bytes(b"\xef\xbb\xbf# Mine.\r\n")
    assert commands.main(["config", "recall", "off"]) == 0
    assert file.read_bytes() == b'# Mine.\r\nrecall = "off"\r\n'
    file.write_text('recall = "off"', "utf-16")
    assert commands.main(["config"]) == 1
    assert "not UTF-8" in capsys.readouterr().err


def test_changes_made_at_once_all_hold(file):
    wanted = dict.fromkeys(
        ["prompt_budget", "session_budget", "keep_turns_days", "keep_output_days"], 7
    )
    with ThreadPoolExecutor(len(wanted)) as threads:
        codes = threads.map(lambda name: commands.main(["config", name, "7"]), wanted)
        assert set(codes) == {0}
    assert settings.read(file) == wanted
