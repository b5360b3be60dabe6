"""What continuous integration runs."""

from collections.abc import Iterator, Mapping
from posixpath import join
from typing import Any

import yaml

from afterword.notes.digests.tree import Folder, strings, table

_SERVICES = {
    ".gitlab-ci.yml": "GitLab CI",
    ".circleci/config.yml": "CircleCI",
    ".travis.yml": "Travis CI",
    "azure-pipelines.yml": "Azure Pipelines",
    "bitbucket-pipelines.yml": "Bitbucket Pipelines",
    "Jenkinsfile": "Jenkins",
}
_WORKFLOWS = ".github/workflows"
_MOST_FILES = 8
_LONGEST_FILE = 40_000  # The parser is slow.
_MOST_NODES = 5_000  # Aliases can make a small file a vast one.


def pipelines(tree: Mapping[str, Folder]) -> Iterator[tuple[str, str, list[str]]]:
    """The service, the file, and the commands in it."""
    workflows = tree[_WORKFLOWS].files if _WORKFLOWS in tree else frozenset()
    named = sorted(workflows, key=lambda name: (not name.startswith(("ci", "test")), name))
    files = {join(_WORKFLOWS, name): "GitHub Actions" for name in named[:_MOST_FILES]} | _SERVICES
    for path, service in files.items():
        folder, _, name = path.rpartition("/")
        known = name.endswith((".yml", ".yaml", "Jenkinsfile")) and folder in tree
        if known and (text := tree[folder].text(name)):
            yield service, path, list(dict.fromkeys(_commands(_parse(text))))


def _parse(text: str) -> Any:
    try:
        return yaml.load(text, yaml.BaseLoader) if len(text) <= _LONGEST_FILE else None
    except (yaml.YAMLError, RecursionError):
        return None


def _commands(document: Any) -> Iterator[str]:
    waiting = [document]
    for _ in range(_MOST_NODES):
        if not waiting:
            return
        node = waiting.pop()
        for key in ("run", "script", "command"):
            for script in strings(table(node).get(key)):
                lines = (line.strip() for line in script.replace("\\\n", " ").splitlines())
                yield from (line for line in lines if line and not line.startswith("#"))
        waiting += reversed(node if isinstance(node, list) else [*table(node).values()])
