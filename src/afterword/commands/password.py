import argparse

from afterword.client import Connection
from afterword.commands import passwords, terminal
from afterword.errors import AfterwordError
from afterword.protocol.health import GetStatus
from afterword.protocol.locking import RemovePassword, SetPassword

RECOVERY = """\
The master password is set. This recovery key works wherever the password does:

    {key}

It is shown only now. Keep it away from this machine: with neither of the two, nobody can open
the vault. After a restart, run `afterword unlock`."""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--remove", action="store_true", help="go back to having none")
    passwords.add_stdin(parser, "read the current password, if any, then the new one: a line each")
    terminal.add_json(parser)


def run(args: argparse.Namespace) -> None:
    connection, recovery = Connection(), ""
    status = connection.call(GetStatus(cwd=terminal.here()))
    protected = status.key == "password"
    if status.problem and not (protected and status.locked):
        raise AfterwordError(status.problem)
    if args.remove and not protected:
        raise AfterwordError("This vault has no master password; nothing was changed.")
    current = passwords.read("current password or recovery key", args) if protected else ""
    if args.remove:
        connection.call(RemovePassword(current))
        report = "The master password is removed, and its recovery key with it."
    elif recovery := connection.call(SetPassword(_new(args), current)):
        report = RECOVERY.format(key=recovery)
    else:
        report = "The master password is changed. The recovery key stays the same."
    if args.json:
        terminal.print_json({"recovery_key": recovery or None})
    else:
        print(report)


def _new(args: argparse.Namespace) -> str:
    new = passwords.read("new password", args)
    if not args.password_stdin and passwords.read("new password again", args) != new:
        raise AfterwordError("The two passwords differ, so nothing was changed; try again.")
    return new
