import argparse

from afterword.client import Connection
from afterword.commands import terminal
from afterword.protocol.syncing import AddKey, ListDevices, RevokeDevice


def configure(parser: argparse.ArgumentParser) -> None:
    terminal.add_json(parser)
    actions = parser.add_subparsers(dest="action")
    add = actions.add_parser("add-key", help="make an API key for a machine without a browser")
    add.add_argument("name", metavar="NAME")
    add.add_argument("--days", type=int, default=0, metavar="N", help="default: it never expires")
    revoke = actions.add_parser("revoke", help="shut a device or key out")
    revoke.add_argument("id", metavar="ID")
    revoke.add_argument("--yes", action="store_true", help="do not ask")
    for action in (add, revoke):
        action.add_argument(
            "--json", action="store_true", default=argparse.SUPPRESS, help="print JSON"
        )


def run(args: argparse.Namespace) -> None:
    connection = Connection()
    if args.action == "add-key":
        id, key = connection.call(AddKey(args.name, args.days))
        if args.json:
            return terminal.print_json({"id": id, "api_key": key})
        return terminal.say("Set AFTERWORD_API_KEY to this. It is shown only now.", key)
    if args.action == "revoke":
        terminal.confirm("Shut that device or key out of the account?", args.yes)
        connection.call(RevokeDevice(args.id))
        return terminal.print_json({"id": args.id}) if args.json else print("Revoked.")
    devices = connection.call(ListDevices())
    if args.json:
        return terminal.print_json(devices)
    for device in devices:
        facts = [
            f"last used {terminal.when(device.last_used)}" if device.last_used else "never used",
            f"expires {terminal.when(device.expires)}" if device.expires else "",
            "in use here" * device.current,
        ]
        terminal.say(
            f"{device.id}  {device.kind:<6}  {device.name}  {', '.join(filter(None, facts))}"
        )
    return None
