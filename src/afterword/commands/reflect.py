import argparse
import os
import sys
from dataclasses import asdict

from afterword import hosts
from afterword.commands.terminal import options, output, questions, rule_review
from afterword.commands.terminal.output import count
from afterword.errors import AfterwordError
from afterword.hosts import readers
from afterword.privacy.printable import printable
from afterword.protocol.client import Connection
from afterword.protocol.reflect import Job, Plan, PlanReflection
from afterword.protocol.rules import ListRules
from afterword.reflect import run as reflection
from afterword.reflect.reader import Reader
from afterword.reflect.run import Progress
from afterword.system import console, processes


def configure(parser: argparse.ArgumentParser) -> None:
    who = f"{', '.join(hosts.TITLES)}, or an OpenAI-compatible address; default: the one installed"
    parser.add_argument("--with", dest="reader", default="", metavar="READER", help=who)
    parser.add_argument("--model", default="", metavar="NAME", help="an address needs one")
    deep = "read the answers too, and write notes of decisions and bugs"
    parser.add_argument("--deep", action="store_true", help=deep)
    parser.add_argument("--again", action="store_true", help="also what was read before")
    parser.add_argument("--max-tokens", type=int, metavar="N", help="stop after about this many")
    parser.add_argument("--dry-run", action="store_true", help="only say what would be sent")
    parser.add_argument("--yes", action="store_true", help="send without asking; accepts no rule")
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    if args.max_tokens is not None and args.max_tokens <= 0:
        raise AfterwordError("--max-tokens is not above 0; give a larger number.")
    connection, cwd = Connection(), console.here()
    reader = readers.reader(args.reader or _the_installed_one(), args.model)
    job = Job(os.urandom(16).hex(), reader.batch_tokens, reader.overhead, args.deep, args.again)
    plan, done = connection.call(PlanReflection(job, cwd=cwd)), Progress()
    notice = _notice(plan, reader, args) if plan.batches else "There is nothing new to read."
    print(printable(notice), file=sys.stderr if args.json else sys.stdout, flush=True)
    if plan.batches and not args.dry_run:
        questions.confirm("Send it?", args.yes)
        done = _read(connection, cwd, reader, job, plan, args.max_tokens)
    listed = connection.call(ListRules(cwd=cwd)).rules
    proposed = [rule for rule in listed if rule.source == "reflect" and not rule.accepted]
    if args.json:
        summary = {"reader": reader.name, "dry_run": args.dry_run, "planned": plan}
        output.print_json(summary | asdict(done) | {"rules": proposed})
    elif not args.dry_run:
        if done.turns or (plan.batches and not done.problem):
            output.say(*_outcome(done, plan, args.deep))
        if proposed:
            rule_review.offer(connection, cwd, proposed, job.run, ask=not args.yes)
        elif done.turns:
            output.say("It found no new rule.")
    if done.problem:
        unread = count(max(plan.turns - done.turns, 0), "turn")
        raise AfterwordError(f"{done.problem} Nothing is lost: {unread} left for the next run.")


def _the_installed_one() -> str:
    if len(found := readers.installed()) != 1:
        choices = " or ".join(f"--with {host}" for host in found) or "--with URL --model NAME"
        raise AfterwordError(f"Say whose model is to read; give {choices}.")
    return found[0]


def _notice(plan: Plan, reader: Reader, args: argparse.Namespace) -> str:
    what = "prompts and answers" if args.deep else "prompts"
    known = "rules and earlier notes of reflect" if args.deep else "rules"
    limit = ""
    if args.max_tokens and args.max_tokens < plan.tokens:
        limit = f" It stops at about {args.max_tokens:,}."
    return (
        f"This {'would send' if args.dry_run else 'sends'} the redacted {what} of "
        f"{count(plan.turns, 'turn')} in this project, with your {known}, to {reader.name}.\n"
        f"That is about {plan.tokens:,} tokens, in {count(plan.batches, 'request')}.{limit}"
    )


def _read(
    connection: Connection, cwd: str, reader: Reader, job: Job, plan: Plan, most_tokens: int | None
) -> Progress:
    def show(done: Progress) -> None:
        line = f"Read {done.turns:,} of {count(plan.turns, 'turn')}"
        if sys.stderr.isatty():
            print(f"\r{line}\x1b[K", end="", file=sys.stderr, flush=True)
        elif 0 < done.turns < plan.turns:
            print(line, file=sys.stderr, flush=True)

    def interrupt() -> None:
        raise KeyboardInterrupt

    processes.on_request_to_end(interrupt)  # So that the client ends with us.
    try:
        return reflection.run(connection, cwd, reader, job, most_tokens, show)
    except KeyboardInterrupt:
        print("\nInterrupted; run it again to go on from here.", file=sys.stderr)
        raise
    finally:
        if sys.stderr.isatty():
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def _outcome(done: Progress, plan: Plan, deep: bool) -> list[str]:
    lines = [f"Read {count(done.turns, 'turn')}, in about {done.tokens:,} tokens."]
    if done.turns < plan.turns and not done.problem:
        lines.append(f"The limit leaves {count(plan.turns - done.turns, 'turn')} for the next run.")
    if deep:
        lines.append(f"Wrote {count(done.notes, 'note')}; `afterword undo` takes this run back.")
    if done.discarded:
        lines.append(f"Left out {count(done.discarded, 'finding')} that the turns do not bear out.")
    return lines
