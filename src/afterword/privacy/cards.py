"""Find payment card numbers."""

import re
from collections.abc import Iterator

from afterword.privacy.found import CARD, Found

# Digits that go on from an identifier, a hash, a UUID, a path or a fraction are not a card.
_NUMBER = re.compile(
    r"""
    [2-6] (?<![0-9A-Za-z_/-].) (?<![0-9]\..) [0-9]{3}
    (?: [0-9]{10,15}
      | (?P<gap>[ .\u00a0-]) (?: [0-9]{6} (?P=gap) [0-9]{4,5}
                               | [0-9]{4} (?P=gap) [0-9]{4} (?P=gap) [0-9]{4} ) )
    (?! [0-9A-Za-z_] | [.-][0-9] )
    """,
    re.VERBOSE,
)
_ISSUED = re.compile(
    r"""
      4\d{15}(?:\d{3})?                                   # Visa
    | (?:5[1-5]\d\d|222[1-9]|22[3-9]\d|2[3-6]\d\d|27[01]\d|2720)\d{12}  # Mastercard
    | 3[47]\d{13}                                         # American Express
    | 3(?:0[0-5]|[68]\d)\d{11}(?:\d\d)?                   # Diners Club
    | 35(?:2[89]|[3-8]\d)\d{12}                           # JCB
    | 6(?:011|4[4-9]\d|5\d\d)\d{12}                       # Discover
    | 62\d{14,17}                                         # UnionPay
    """,
    re.VERBOSE,
)
# One long id in ten passes the checksum, so a name that says "id" has the last word.
_NAMED_OTHERWISE = re.compile(
    r"(?:(?:\b|_)(?i:ids?|seed|offset|size|inode|timestamp|order|run|trace|span|imei)|[a-z]Id)"
    r"[\"' :=#]{1,5}\Z"
)


def _passes_checksum(digits: str) -> bool:
    from stdnum import luhn  # Slow to import, and most text never gets this far.

    return luhn.is_valid(digits)


def find_cards(text: str) -> Iterator[Found]:
    for number in _NUMBER.finditer(text):
        start, end = number.span()
        digits = re.sub(r"\D", "", number[0])
        if (
            _ISSUED.fullmatch(digits)
            and _passes_checksum(digits)
            and not _NAMED_OTHERWISE.search(text, max(start - 20, 0), start)
        ):
            yield Found(start, end, CARD)
