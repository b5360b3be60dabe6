"""Plans the copying of our skills into a host's folder of skills."""

from pathlib import Path

from afterword.hosts import Change

_SOURCE = Path(__file__).parent.parent / "skills"


def install(folder: Path) -> list[Change]:
    return [Change(folder / name, (_SOURCE / name).read_bytes()) for name in _names()]


def uninstall(folder: Path) -> list[Change]:
    return [Change(folder / name, None, undoes=True) for name in _names()]


def _names() -> list[Path]:
    return sorted(file.relative_to(_SOURCE) for file in _SOURCE.glob("*/SKILL.md"))
