import os

from afterword.code import packages
from afterword.daemon.requests.call import Call, handler
from afterword.errors import AfterwordError
from afterword.memory import PERSONAL, SHORT_ID, Memory, Note, Place
from afterword.notes import marks, repeats, rulebook, statements
from afterword.notes.rulebook import Rulebook
from afterword.protocol.rules import DraftRule, Rule


@handler
def draft_rule(call: Call, request: DraftRule) -> Rule:
    memory, root = call.memory(request.id), call.place.root
    if memory.project not in (*call.projects, PERSONAL):
        raise AfterwordError("That memory belongs to another project; promote it from there.")
    text = _wording(call, memory)
    # A package that has a file of its own gets what was said in it.
    folder = "" if memory.project == PERSONAL else memory.place.folder
    files = [os.path.join(root, each, rulebook.FILE) for each in packages.above(folder)]
    file = next(filter(os.path.isfile, files), files[-1])
    if not os.path.realpath(file).startswith(os.path.join(root, "")):
        raise AfterwordError(f"{file} leads out of the project; add the rule there by hand.")
    place = Place("", "", root, os.path.dirname(file)[len(root) + 1 :])
    return Rule(text, file, root, Rulebook(place, [rulebook.FILE]).says_all(text))


def _wording(call: Call, memory: Memory) -> str:
    if isinstance(memory, Note):
        return marks.require_current(call.vault, memory.id).text
    groups = repeats.find(call.vault, call.projects)
    repeated = [text for group in groups for turn, text in group.sayings if turn.id == memory.id]
    if not (sentences := repeated or statements.rules_in(memory.prompt)):
        raise AfterwordError(
            f"The person lays down no rule in the turn {memory.id[:SHORT_ID]}; "
            "word one with `afterword remember`, and promote that note."
        )
    return " ".join(map(_as_sentence, sentences))


def _as_sentence(said: str) -> str:
    """Only a plain word gets a capital: "pnpm" is spelled as it is."""
    plain = said.split()[0].lower() in ("we", "use", "always", "never", "don't", "do", "our", "the")
    return (said[0].upper() + said[1:] if plain else said) + "." * said[-1].isalnum()
