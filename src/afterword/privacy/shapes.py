"""Find secrets that their own shape gives away.

The catalog holds out for exact lengths and checksums. A key that was cut off or mistyped is
still most of a key, so these rules ask only for the prefix and enough randomness.
"""

import re
from collections.abc import Iterator

from afterword.privacy import values
from afterword.privacy.found import PRIVATE_KEY, TOKEN, Found

_PREFIXED = re.compile(
    r"""
      (?: gh[pousr]_ | github_pat_ | gl(?:pat|rt|dt|ptt|cbt)- | gl(?:sa|c)_ | gsk_
        | xox[abeprs]- | xapp- | xai- | xkeysib-
        | sk-(?<![a-z0-9]sk-) | sk_(?:live|test)_ | shp(?:at|ca|pa|ss)_ | sq0(?:atp|csp)-
        | sntry[su]_ | sbp_ | sb_secret_ | rk_(?:live|test)_ | r8_ | rubygems_ | whsec_
        | hf_ | hv[sb]\. | npm_ | ntn_ | nvapi- | pypi-AgE | pplx- | pscale_(?:pw|tkn)_
        | do[opr]_v1_ | dckr_pat_ | dp\.(?:pt|st)\. | lin_api_ | lsv2_ | tskey- | figd_
        | ya29\. | AIza | ATATT | AGE-SECRET-KEY- | GOCSPX- | SG\.[\w-]{16,32}\. )
      (?P<body>[\w-]{16,})
    | A[KS]IA (?P<aws>[A-Z0-9]{16}) (?![A-Za-z0-9])
    | eyJ[\w-]{8,500}+ \. (?P<jwt>eyJ[\w.-]{8,}[\w-])
    | hooks\.slack\.com/services/ (?P<slack>T[\w/]{24,})
    | discord(?:app)?\.com/api/webhooks/[0-9]{10,20}/ (?P<discord>[\w-]{24,})
    """,
    re.VERBOSE | re.ASCII,
)

_LABEL = r"[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
_BEGIN = re.compile(rf"----[ ]?BEGIN {_LABEL}")
_END = re.compile(rf"----[ ]?END {_LABEL}")
# Lines may be parted by real breaks, by escaped ones, or by the quotes of a string in code.
_GAP = r"""(?:[\s"',+>#]|\\{1,2}[rn]){0,80}"""
_HEADER = re.compile(rf"{_GAP}(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{{0,100}}")
_LINE = re.compile(rf"{_GAP}(?:[A-Za-z0-9+/=]{{16,}}|[A-Za-z0-9+/=]+(?=\s*\Z|\.\.\.|…))")
_LAST_LINES = re.compile(rf"(?:{_GAP}[A-Za-z0-9/=][A-Za-z0-9+/=]{{0,15}}+){{0,2}}{_GAP}")
_BACKWARD_LINE = re.compile(r"(?:\s|[rn]\\){1,80}[A-Za-z0-9+/=]{16,}(?!\\)")
_BACKWARD_LAST = re.compile(r"-?(?:\s|[rn]\\){0,80}[A-Za-z0-9+/=]+(?!\\)")
_LONGEST_KEY = 16_000


def find_by_shape(text: str) -> Iterator[Found]:
    for match in _PREFIXED.finditer(text):
        part = match.lastgroup or 0
        body = match[part][:200]
        if not values.is_placeholder(body) and (part != "body" or values.is_token(body)):
            start = match.start(part if part in ("slack", "discord") else 0)
            yield Found(start, match.end(), TOKEN)
    if "PRIVATE KEY" in text:
        yield from _key_blocks(text)
        yield from _key_tails(text)


def _key_blocks(text: str) -> Iterator[Found]:
    """A key from its first line, to its last or to where it was cut off."""
    for begin in _BEGIN.finditer(text):
        body = begin.end()
        for _ in range(4):
            if header := _HEADER.match(text, body):
                body = header.end()
        end = body
        while line := _LINE.match(text, end):
            end = line.end()
        footer = _END.search(text, end, end + 200)
        if footer and _LAST_LINES.fullmatch(text[end : footer.start()].rstrip("-")):
            if text[body : footer.start()].strip("-\\n \n"):
                end = footer.end()
        if end > body:
            start = begin.start() - text.endswith("-", 0, begin.start())
            yield Found(start, end, PRIVATE_KEY)


def _key_tails(text: str) -> Iterator[Found]:
    """A key whose beginning was cut off, read backwards from its last line."""
    previous = 0
    for footer in _END.finditer(text):
        backward = text[max(footer.start() - _LONGEST_KEY, previous) : footer.start()][::-1]
        previous = footer.end()
        length = 0
        line = _BACKWARD_LAST.match(backward)
        while line:
            length = line.end()
            line = _BACKWARD_LINE.match(backward, length)
        if length >= 40:
            yield Found(footer.start() - length, footer.end(), PRIVATE_KEY)
