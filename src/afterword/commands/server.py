import argparse
import os
import sys
from importlib.util import find_spec

from afterword.commands import terminal
from afterword.errors import AfterwordError

_EXTRA = "fastapi", "prometheus_client", "psycopg", "psycopg_pool", "pyotp", "segno"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "AFTERWORD_DATABASE_URL names the PostgreSQL database."
    actions = parser.add_subparsers(dest="action")
    serve = actions.add_parser("run", help="serve until stopped")
    serve.add_argument("--port", type=int, default=8750, metavar="N", help="default 8750")
    serve.add_argument("--host", default="127.0.0.1", help="the address to listen on")
    quota = "for each account and each team; default 5000"
    serve.add_argument("--quota-mb", type=int, default=5000, metavar="N", help=quota)
    for name, summary in {
        "add-user": "make an account, with an invitation and an API key",
        "reset-user": "replace an account's password, two-factor, devices and keys",
        "remove-user": "delete an account and its own records",
    }.items():
        action = actions.add_parser(name, help=summary)
        action.add_argument("name", metavar="NAME")
        terminal.add_json(action)
        if name != "add-user":
            action.add_argument("--yes", action="store_true", help="do not ask")


def run(args: argparse.Namespace) -> None:
    if not all(map(find_spec, _EXTRA)):
        raise AfterwordError(
            "The server's libraries are not installed; in Afterword's source folder, "
            f"run `{sys.executable} -m pip install '.[server]'`."
        )
    if not args.action:
        raise AfterwordError("Say what the server is to do; see `afterword server --help`.")
    if not (url := os.environ.get("AFTERWORD_DATABASE_URL")):
        raise AfterwordError(
            "AFTERWORD_DATABASE_URL is not set; set it to postgresql://USER@HOST/NAME."
        )
    if args.action != "run":
        return _change_account(url, args)
    if args.quota_mb < 1:
        raise AfterwordError("The quota is at least 1 MB; give a larger one.")
    from afterword.server.app import serve

    return serve(url, args.host, args.port, args.quota_mb * 2**20)


def _change_account(url: str, args: argparse.Namespace) -> None:
    from afterword.server import accounts, credentials, database, signing_in

    name = accounts.named(args.name)
    if args.action == "remove-user":
        terminal.confirm(f"Delete {name}, and all that it has synced for itself?", args.yes)
        with database.connected(url) as db:
            accounts.remove(db, name)
        return terminal.print_json({"name": name}) if args.json else print(f"Removed {name}.")
    if args.action == "reset-user":
        terminal.confirm(f"Sign {name} out everywhere, and clear its password?", args.yes)
    with database.connected(url) as db:
        (accounts.add if args.action == "add-user" else accounts.reset)(db, name)
        key = credentials.issue(db, name, "key", "first key").api_key
        path = signing_in.invite(db, name)
    if args.json:
        return terminal.print_json({"name": name, "api_key": key, "invitation": path})
    return terminal.say(
        f"Give these to {name}. They are shown only now.",
        f"To choose a password within {signing_in.INVITATION_DAYS} days, on this server:  {path}",
        f"An API key, for machines without a browser:  {key}",
    )
