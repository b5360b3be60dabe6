import argparse
import os
import sys
from contextlib import suppress

from afterword.commands.password import RECOVERY
from afterword.commands.sync import describe
from afterword.commands.terminal import options, output, questions
from afterword.errors import AfterwordError
from afterword.protocol.client import Connection
from afterword.protocol.health import GetStatus
from afterword.protocol.sync import Choices, Choose, LogIn
from afterword.sync.device import browser_sign_in, remote
from afterword.sync.messages import Nothing
from afterword.sync.messages.accounts import LOG_OUT, OVERVIEW
from afterword.system import console
from afterword.vault.password import as_recovery_key
from afterword.web.loopback import open_browser

_KEY_CHARS = 1024


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "With AFTERWORD_API_KEY set, or --key-stdin, no browser is needed."
    parser.add_argument("url", metavar="URL", help="the server's address")
    parser.add_argument("--all-projects", action="store_true", help="sync everything, unasked")
    parser.add_argument("--key-stdin", action="store_true", help="read an API key from line 1")
    questions.add_password_stdin(
        parser, "read the master password or a recovery key from the next line"
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the page's address")
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    server, connection = remote.address(args.url), Connection()
    status = connection.call(GetStatus(cwd=console.here()))
    protected = status.key == "password"
    if status.problem and not (protected and status.locked):
        raise AfterwordError(status.problem)
    if status.sync and status.sync.server != server:
        raise AfterwordError(
            f"This device is logged in at {status.sync.server}; run `afterword logout` first."
        )
    if not (args.password_stdin or sys.stdin.isatty()):
        raise AfterwordError("Sync needs a master password; give it with --password-stdin.")
    token = _api_key(args) or browser_sign_in.sign_in(server, lambda *shown: _show(args, *shown))
    with remote.Remote(server, token) as link:
        overview = link.call(OVERVIEW, Nothing())
        try:
            if protected or overview.keyring:
                secret = questions.password("master password or recovery key", args)
            else:
                secret = questions.new_password(args)
            recovery = connection.call(LogIn(server, token, secret))
        except (AfterwordError, KeyboardInterrupt):
            with suppress(AfterwordError):
                link.call(LOG_OUT, Nothing())  # Or the account would list a device that is none.
            raise
    # Before anything else can fail, as the recovery key is shown only once.
    if args.json:
        shown = {"server": server, "account": overview.account, "recovery_key": recovery or None}
        output.print_json(shown)
    else:
        print(f"Logged in as {overview.account} at {server}.")
        if recovery:
            print(RECOVERY.format(key=recovery))
        elif not protected and as_recovery_key(secret):
            print("Only that recovery key opens this vault until you run `afterword password`.")
    choices = connection.call(Choose(all_projects=args.all_projects))
    if not args.json:
        _choose(connection, choices)


def _api_key(args: argparse.Namespace) -> str:
    if not args.key_stdin:
        return os.environ.get("AFTERWORD_API_KEY", "").strip()
    if not (key := sys.stdin.readline(_KEY_CHARS).strip()):
        raise AfterwordError("The API key is missing; give it on the first line.")
    return key


def _show(args: argparse.Namespace, page: str, code: str) -> None:
    print(f"Open this page, and check that it shows {code}:\n{page}", file=sys.stderr, flush=True)
    if not args.no_browser:
        open_browser(page)


def _choose(connection: Connection, choices: Choices) -> None:
    if choices.all_projects or any(offer.synced for offer in choices.projects):
        return output.say(*describe(choices))
    output.say("", "Nothing is synced until you choose it. This would be uploaded, encrypted:")
    output.say(*describe(choices, states=False))
    if not sys.stdin.isatty():
        return print("Run `afterword sync on` in a project, or add --personal or --all-projects.")
    if questions.agrees("Sync all projects, with those of other devices and those to come?"):
        connection.call(Choose(all_projects=True))
    else:
        chosen = [o.project for o in choices.projects if questions.agrees(f"Sync {o.name!r}?")]
        connection.call(Choose(projects=tuple(chosen)))
    return print("Sync runs in the background. `afterword sync on` and `off` change the choice.")
