"""Take Afterword out of the coding agents. Memories stay."""

import argparse
import shutil
from contextlib import suppress
from pathlib import Path

from afterword import hosts, transport
from afterword.client import Connection
from afterword.commands import host_changes
from afterword.commands.terminal import confirm
from afterword.errors import AfterwordError
from afterword.hosts.config import originals
from afterword.paths import Paths
from afterword.vault import keys


def configure(parser: argparse.ArgumentParser) -> None:
    host_changes.configure(parser, default="all")
    parser.add_argument("--purge", action="store_true", help="also delete the vault and its key")
    parser.add_argument("--yes", action="store_true", help="do not ask before deleting")


def run(args: argparse.Namespace) -> None:
    paths = Paths.find()
    plans = {host: hosts.setup(host).uninstall(paths) for host in args.hosts or hosts.TITLES}
    user = _remaining_user(plans, paths)
    if args.purge and user:
        raise AfterwordError(f"{user} still uses the vault; uninstall there too before a purge.")
    if args.dry_run:
        host_changes.preview(plans)
        if args.purge:
            print(f"Would delete {paths.vault} and its key.")
        return
    if args.purge:
        confirm(f"Delete every memory in {paths.vault}, and its key, for good?", args.yes)

    host_changes.apply(plans, paths)
    if user:
        return
    # The launcher goes first, or a session that is still open would start the daemon again.
    paths.launcher.unlink(missing_ok=True)
    with suppress(OSError):
        paths.launcher.parent.rmdir()
    Connection(paths).stop()
    if args.purge:
        _purge(paths)
        print("The vault and its key are deleted.")
    elif paths.vault.exists():
        print(f"Your memories stay in {paths.vault}; `afterword uninstall --purge` deletes them.")


def _remaining_user(plans: host_changes.Plans, paths: Paths) -> str:
    """What will still run the launcher: another host, or a second configuration of the same."""
    for host, title in hosts.TITLES.items():
        if host not in plans and hosts.setup(host).check(paths, ask_host=False):
            return title
    planned = {change.path.resolve() for changes in plans.values() for change in changes}
    for file in set(originals.changed_files(paths)) - planned:
        if paths.launcher.name.encode() in (originals.content_of(file) or b""):
            return str(file)
    return ""


def _purge(paths: Paths) -> None:
    """Delete by name, since the home may be a folder that holds other things too."""
    keys.destroy(paths)
    vault = [Path(f"{paths.vault}{suffix}") for suffix in ("", "-wal", "-shm", "-journal")]
    daemon = [transport.address(paths), paths.home / "daemon.lock"]
    for file in (*vault, *daemon, paths.paused, paths.errors):
        file.unlink(missing_ok=True)
    for folder in (paths.spool, paths.home / "told"):
        with suppress(FileNotFoundError):
            shutil.rmtree(folder)
    with suppress(OSError):
        paths.home.rmdir()
