"""Find tokens that their own shape gives away.

The catalog holds out for exact lengths and checksums. A key that was cut off or mistyped is
still most of a key, so these rules ask only for the prefix and a body that is not a name.
"""

import re
from collections.abc import Iterator

from afterword.privacy import values
from afterword.privacy.found import JUDGED_CHARS, TOKEN, Found

_PREFIXED = re.compile(
    r"""
    (?: gh[pousr]_ | github_pat_ | gl(?:pat|rt|dt|ptt|cbt)- | gl(?:sa|c)_ | gsk_
      | xox[abeprs]- | xapp- | xai- | xkeysib-
      | sk-(?:(?<![a-z0-9]sk-)|(?<=\\[nt]sk-)) | sk_(?:live|test)_ | shp(?:at|ca|pa|ss)_
      | sq0(?:atp|csp)- | sntry[su]_ | sbp_ | sb_secret_ | rk_(?:live|test)_ | r8_ | rubygems_
      | whsec_ | hf_ | hv[sb]\. | npm_ | ntn_ | nvapi- | pypi-AgE | pplx- | pscale_(?:pw|tkn)_
      | do[opr]_v1_ | dckr_pat_ | dp\.(?:pt|st)\. | lin_api_ | lsv2_ | tskey- | figd_
      | ya29\. | AIza | ATATT | AGE-SECRET-KEY- | GOCSPX- | SG\.[\w-]{16,32}\. )
    (?P<body>[\w-]{16,})
    """,
    re.VERBOSE | re.ASCII,
)
# Every prefixed token has such a run, and this is much quicker to look for.
_TOKEN_CHARS = bytes(ord("w" if re.match(rb"[\w.-]", bytes([c])) else " ") for c in range(256))
_LONG_RUN = re.compile(b"w" * 19 + b"+")

# The secret is the group if there is one, and otherwise the whole match.
_SHAPES = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        r"A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9])",  # An AWS key's id,
        r"A[KS]IA[A-Z0-9]{16}\W(?s:.){0,60}?(?<![\w/+])"  # and the secret that comes after it.
        r"((?![0-9a-f]{40})[A-Za-z0-9/+]{40})(?![\w/+])",
        r"eyJ[\w-]{8,500}+\.eyJ[\w.-]{8,}[\w-]",  # A JSON Web Token.
        r":(?<=[0-9]{8}:)(AA[\w-]{33})(?![\w-])",  # A Telegram bot, after its public id.
        r"hooks\.slack\.com/services/(T[\w/]{24,})",
        r"discord(?:app)?\.com/api/webhooks/[0-9]{10,20}/([\w-]{24,})",
    )
]
_BLANKED = re.compile(r"[xX]{8}|0{16}")


def find_by_shape(text: str) -> Iterator[Found]:
    for run in _LONG_RUN.finditer(text.encode("ascii", "replace").translate(_TOKEN_CHARS)):
        for match in _PREFIXED.finditer(text, *run.span()):
            body = match["body"][:JUDGED_CHARS]
            unbroken = re.search("[A-Za-z0-9]{24}", body)
            if not _BLANKED.search(body) and (unbroken or values.is_token(body)):
                yield Found(*match.span(), TOKEN)
    for shape in _SHAPES:
        for match in shape.finditer(text):
            if not _BLANKED.search(match[0]):
                yield Found(*match.span(shape.groups), TOKEN)
