"""Reading "yes, the second one" as the option that it picks."""

import re

_LONGEST_PICK = 240
_ORDINALS = {
    word: place
    for place, spellings in enumerate(
        ["first 1st former", "second 2nd", "third 3rd", "fourth 4th", "fifth 5th"]
    )
    for word in spellings.split()
} | {"last": -1, "latter": -1}
_PICK = re.compile(
    rf"(?:^|\bthe |\bwith |[,.] |^(?:ok|yes|yeah) )(?P<ordinal>{'|'.join(_ORDINALS)})"
    r"(?= one\b| option| approach| way\b| it is|\s*(?:[,.!]|$)| please)"
    r"|(?:\b(?:option|number|plan|go with|go for|do|take|pick|use)\s+#?"
    r"|^#|^(?:(?:ok|yes|yeah)\W+)?)"
    r"(?P<label>[1-5]|(?<=\s)[a-e](?=\s*(?:[,.!]|$))|^[a-e](?=\s*(?:[,.!]|$)))"
    r"\b(?![.,]\d| [a-z]+s\b)",
    re.IGNORECASE,
)
_OPTION = re.compile(
    r"^[#*\s-]{0,6}(?:(?:option|approach|plan) )?\(?([1-5a-e])\**[.):]\**\s", re.I | re.MULTILINE
)
_TURNED_DOWN = re.compile(r"(?: one| option)? (?:\w+n['’]t|\w+ not)\b", re.IGNORECASE)
_BULLET = re.compile(r"^[-*] ", re.MULTILINE)


def chosen(prompt: str, offer: str) -> str:
    """The text of the option in `offer` that `prompt` picks, if it picks one."""
    if not (pick := _PICK.search(prompt[:_LONGEST_PICK])):
        return ""
    # Several numbers answer several questions, and "option 1 won't work" picks nothing.
    if len(_OPTION.findall(prompt)) > 1 or _TURNED_DOWN.match(prompt, pick.end()):
        return ""
    starts = [m.start() for m in _OPTION.finditer(offer)] or [
        m.start() for m in _BULLET.finditer(offer)
    ]
    if pick["ordinal"]:
        place = _ORDINALS[pick["ordinal"].lower()]
    else:
        place = int(pick["label"], 16) - (1 if pick["label"].isdigit() else 10)
    if len(starts) < 2 or place >= len(starts):
        return ""
    options = [offer[a:b] for a, b in zip(starts, [*starts[1:], None], strict=True)]
    options[-1] = options[-1].strip().partition("\n\n")[0]
    return _BULLET.sub("", _OPTION.sub("", options[place], 1), 1).strip()
