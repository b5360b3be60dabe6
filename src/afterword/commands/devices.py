import argparse

from afterword.commands.terminal import options, output, questions
from afterword.protocol.client import Connection
from afterword.protocol.sync import AddKey, Device, ListDevices, RevokeDevice


def configure(parser: argparse.ArgumentParser) -> None:
    actions = options.Actions(parser)
    summary = "make an API key for a machine without a browser"
    add = actions.add("add-key", summary, name="what the list is to call it")
    add.add_argument("--days", type=int, default=0, metavar="N", help="default: it never expires")
    options.add_yes(actions.add("revoke", "shut a device or key out", id="as listed"))


def run(args: argparse.Namespace) -> None:
    call = Connection().call
    match args.action:
        case "add-key":
            id, key = call(AddKey(args.name, args.days))
            advice = "Set AFTERWORD_API_KEY to this. It is shown only now."
            output.report(args, {"id": id, "api_key": key}, advice, key)
        case "revoke":
            questions.confirm("Shut that device or key out of the account?", args.yes)
            call(RevokeDevice(args.id))
            output.report(args, {"id": args.id}, "Revoked.")
        case _:
            devices = call(ListDevices())
            output.report(args, devices, *map(_line, devices))


def _line(device: Device) -> str:
    facts = [
        f"last used {output.when(device.last_used)}" if device.last_used else "never used",
        f"expires {output.when(device.expires)}" if device.expires else "",
        "in use here" if device.current else "",
    ]
    return f"{device.id}  {device.kind:<6}  {device.name}  {', '.join(filter(None, facts))}"
