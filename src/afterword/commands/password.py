import argparse

from afterword.commands.terminal import options, output, questions
from afterword.errors import AfterwordError
from afterword.protocol.client import Connection
from afterword.protocol.health import GetStatus
from afterword.protocol.password import RemovePassword, SetPassword
from afterword.system import console

RECOVERY = """\
The master password is set. This recovery key works wherever the password does:

    {key}

It is shown only now. Keep it away from this machine: with neither of the two, nobody can open
the vault. After a restart, run `afterword unlock`."""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--remove", action="store_true", help="go back to having none")
    questions.add_password_stdin(
        parser, "read the current password, if any, then the new one: a line each"
    )
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    connection, recovery = Connection(), ""
    status = connection.call(GetStatus(cwd=console.here()))
    protected = status.key == "password"
    if status.problem and not (protected and status.locked):
        raise AfterwordError(status.problem)
    if args.remove and not protected:
        raise AfterwordError("This vault has no master password; nothing was changed.")
    current = (
        questions.password("current master password or recovery key", args) if protected else ""
    )
    if args.remove:
        connection.call(RemovePassword(current))
        report = "The master password is removed, and its recovery key with it."
    elif recovery := connection.call(SetPassword(questions.new_password(args), current)):
        report = RECOVERY.format(key=recovery)
    else:
        report = "The master password is changed. The recovery key stays the same."
    output.report(args, {"recovery_key": recovery or None}, report)
