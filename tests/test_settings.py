import re
from pathlib import Path

import pytest

from afterword import settings
from afterword.errors import AfterwordError
from afterword.settings import Settings
from afterword.system.paths import Paths


def test_a_file_saved_on_windows_is_read(tmp_path):
    (tmp_path / "s").write_bytes(b'\xef\xbb\xbf# mine\r\ncapture = "off"\r\nfuture = 1\r\n')
    assert settings.load(tmp_path / "s") == Settings(capture="off")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("capture = off", "line 1"),
        ('capture = "no"', "capture .* one of full, conversation, off"),
        ('listed_paths = "~/work"', "listed_paths .* a list of strings"),
        ("prompt_budget = 1.5", "whole number"),
        ("idle_minutes = 0", "above 0"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, line, message):
    (tmp_path / "s").write_text(f"{line}\n")
    with pytest.raises(AfterwordError, match=message):
        settings.load(tmp_path / "s")


def test_one_bad_value_does_not_switch_capture_back_on(tmp_path):
    (tmp_path / "s").write_text('capture = "off"\nrecall = 3\n')
    assert settings.load_or_default(tmp_path / "s") == Settings(capture="off")


@pytest.mark.parametrize(
    ("rule", "path", "hidden"),
    [
        ("/work/client", "/work/client/src/a.py", True),
        ("/work/client/", "/work/client", True),
        ("/work/client", "/work/client-two", False),
        ("/work/client", "/work/other/../client/a", True),
        ("/work/*-private", "/work/tax-private/a", True),
        ("/work/[old]", "/work/[old]/a", True),
        ("*.pem", "/work/keys/a.pem", True),
        (".env", "/work/shop/.env", True),
        (".env", "/work/shop/.envrc", False),
        ("~no-such-user/a", "/work/a", False),
        ("", "/work/a", False),
    ],
)
def test_a_path_rule_covers_what_is_below_it(rule, path, hidden):
    assert Settings(never_record_paths=(rule,)).hides(path) is hidden


def test_a_path_rule_holds_on_both_sides_of_a_link(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "target")
    for rule in ("link", "target", str(tmp_path / "link")):
        assert Settings(never_record_paths=(rule,)).hides(str(tmp_path / "link/a"))


def test_never_wins_over_listed():
    chosen = Settings(projects="listed", listed_paths=("/work",), never_record_paths=("/work/b",))
    assert [chosen.excludes(f) for f in ("/work/a", "/work/b", "/hobby")] == [False, True, True]


def test_a_child_process_finds_the_same_paths(monkeypatch):
    paths = Paths.find()
    for name, value in (paths.environment() | {"HOME": "/elsewhere"}).items():
        monkeypatch.setenv(name, value)
    assert Paths.find() == paths


def test_the_docs_describe_every_setting_and_no_other():
    page = (Path(__file__).parents[1] / "docs/settings.md").read_text()
    assert set(re.findall(r"^\| `([a-z_]+)` \|", page.partition("## Files")[0], re.M)) == set(
        Settings.__struct_fields__
    )


@pytest.mark.parametrize(("platform", "hidden"), [("darwin", True), ("linux", False)])
def test_a_path_rule_ignores_case_and_accent_spelling_where_the_system_does(
    monkeypatch, platform, hidden
):
    monkeypatch.setattr("sys.platform", platform)
    assert Settings(never_record_paths=("/srv/Zo\u00eb",)).hides("/srv/zoe\u0308/app") is hidden
