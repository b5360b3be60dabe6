"""The script that hosts run. Its path never changes, so upgrades leave their trust intact."""

import os
import shutil
import sys
from shlex import quote

from afterword.system import files, sockets
from afterword.system.paths import PACKAGE, Paths

_SCRIPT = """\
#!/bin/sh
# Written by `afterword install`. Hosts give hooks and MCP servers different environments, so
# every path is spelled out here.
export {environment}
python={python}
hook={hook}
program={program}

[ "$1" = hook ] && [ "$AFTERWORD_HOOKS" = off ] && exit 0
if [ -x "$python" ] && [ -f "$hook" ]; then
    [ "$1" = hook ] || exec "$python" -P -m afterword "$@"
    shift
    exec "$python" -I -S -X utf8 "$hook" {address} "$@"
fi
# An upgrade moved the package. The program writes this script again.
[ -x "$program" ] && exec "$program" "$@"
[ "$1" = hook ]
"""


def write(paths: Paths) -> None:
    script = _SCRIPT.format(
        environment=" ".join(f"{k}={quote(v)}" for k, v in paths.environment().items()),
        python=quote(sys.executable),
        hook=quote(f"{PACKAGE}/hook/fast.py"),
        program=quote(_program()),
        address=quote(str(sockets.address(paths))),
    )
    content = os.fsencode(script)
    if not paths.launcher.exists() or paths.launcher.read_bytes() != content:
        files.write(paths.launcher, content, files.PROGRAM)


def _program() -> str:
    """The command as the person runs it, which a package manager keeps across upgrades."""
    if os.path.basename(sys.argv[0]) == "afterword":
        return os.path.abspath(sys.argv[0])
    return shutil.which("afterword") or ""
