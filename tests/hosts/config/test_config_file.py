"""Every sample, with the entries that its host would be given."""

import os
from codecs import BOM_UTF8
from pathlib import Path

import pytest

from afterword.errors import AfterwordError
from afterword.hosts.config import ConfigFile, hooks, originals, servers, table_at
from afterword.hosts.config.json_syntax import JSON, JSONC
from afterword.hosts.config.toml_syntax import TOML
from afterword.system.paths import Paths

SAMPLES = Path(__file__).parents[2] / "samples/config"
SYNTAXES = {".json": JSON, ".jsonc": JSONC, ".toml": TOML}
SERVERS_UNDER = {
    "claude-state.json": "mcpServers",
    "codex-hooks-in-toml.toml": "mcp_servers",
    "codex-inline-crlf.toml": "mcp_servers",
    "opencode-v1.jsonc": "mcp",
    "opencode-v2.jsonc": "mcp",
}
HOOKS = (hooks.Hook("Stop", "capture", 5), hooks.Hook("PostToolUse", "capture", 5, "Bash"))


class Installer:
    def __init__(self, path, home):
        self.file = ConfigFile(path, SYNTAXES[path.suffix])
        self.paths = Paths.find(home)
        self.key = SERVERS_UNDER.get(path.name)

    def install(self):
        originals.apply([self.file.edit(self.add)], self.paths)

    def uninstall(self):
        originals.apply([self.file.revert(self.remove, self.paths)], self.paths)

    def add(self, config):
        if self.key:
            entry = {"command": str(self.paths.launcher), "args": ["mcp"]}
            servers.add(table_at(config, self.key), self.paths, entry)
        else:
            hooks.add(config, self.paths, "host", HOOKS)

    def remove(self, config):
        servers.remove(config.get(self.key), self.paths)
        hooks.remove(config, self.paths)


@pytest.fixture(params=sorted(file.name for file in SAMPLES.iterdir()))
def path(request, tmp_path):
    path = tmp_path / request.param
    path.write_bytes((SAMPLES / request.param).read_bytes())
    return path


@pytest.fixture
def installer(path, tmp_path):
    return Installer(path, tmp_path / "home")


def with_a_setting(content, path):
    if path.suffix == ".toml":
        return b"mine = 1\n" + content
    return content.replace(b"{", b'{"mine": 1,', 1)


@pytest.mark.parametrize("bom", [b"", BOM_UTF8])
@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_install_only_adds_bytes_and_uninstall_takes_them_back(installer, path, bom, newline):
    before = bom + newline.join(path.read_bytes().replace(b"\r\n", b"\n").split(b"\n"))
    path.write_bytes(before)
    installer.install()
    after = path.read_bytes()
    assert b"afterword-launcher" in after
    remaining = iter(after)
    assert all(byte in remaining for byte in before)
    assert after.count(b"\n") == after.count(newline)
    assert after.endswith(b"\n") == before.endswith(b"\n")
    installer.uninstall()
    assert path.read_bytes() == before
    assert not installer.paths.originals.exists()


def test_a_second_install_does_not_touch_the_file(installer, path):
    installer.install()
    os.utime(path, (0, 0))
    installer.install()
    assert path.stat().st_mtime == 0


@pytest.mark.parametrize("again", ["never", "as before", "repairing"])
def test_an_edit_survives_uninstall(installer, path, again):
    before = path.read_bytes()
    installer.install()
    path.write_bytes(with_a_setting(path.read_bytes(), path))
    if again == "repairing":
        path.write_bytes(path.read_bytes().replace(b"/home/bin/", b"/elsewhere/bin/"))
    if again != "never":
        installer.install()
    installer.uninstall()
    assert path.read_bytes() == with_a_setting(before, path)


def test_entries_from_an_earlier_home_are_taken_over(installer, path, tmp_path):
    Installer(path, tmp_path / "earlier").install()
    earlier = path.read_bytes()
    installer.install()
    assert path.read_bytes() == earlier.replace(b"/earlier/bin/", b"/home/bin/")
    installer.uninstall()
    assert b"afterword-launcher" not in path.read_bytes()


def test_a_link_and_a_mode_survive(installer, path, tmp_path):
    target = path.rename(tmp_path / "dotfile")
    target.chmod(0o640)
    path.symlink_to(target)
    for step in (installer.install, installer.uninstall):
        step()
        assert path.is_symlink()
        assert target.stat().st_mode & 0o777 == 0o640


def test_the_files_and_folders_that_we_made_go(path, tmp_path):
    installer = Installer(tmp_path / "new/deeper" / path.name, tmp_path / "home")
    installer.install()
    installer.uninstall()
    assert not (tmp_path / "new").exists()


def test_a_file_that_we_made_stays_for_the_sake_of_an_edit(installer, path):
    path.unlink()
    installer.install()
    path.write_bytes(with_a_setting(path.read_bytes(), path))
    installer.uninstall()
    assert installer.file.read() == {"mine": 1}


def test_a_file_that_the_person_deleted_is_not_brought_back(installer, path):
    installer.install()
    path.unlink()
    installer.uninstall()
    assert not path.exists()


@pytest.mark.parametrize("damage", [b"\n\n?", b"\n\n\xff"])
def test_a_file_that_does_not_parse_is_named_with_its_line(installer, path, damage):
    broken = damage + path.read_bytes()
    path.write_bytes(broken)
    for step in (installer.install, installer.uninstall):
        with pytest.raises(AfterwordError, match=rf"{path.name}.*line 3"):
            step()
    assert path.read_bytes() == broken


@pytest.mark.parametrize("text", ["[]", '{"hooks": []}', '{"hooks": {"Stop": {}}}'])
def test_a_file_of_another_shape_is_refused(text, tmp_path):
    path = tmp_path / "hooks.json"
    path.write_text(text)
    with pytest.raises(AfterwordError, match=r"hooks\.json"):
        Installer(path, tmp_path / "home").install()
    assert path.read_text() == text
