"""What every secret finder returns."""

from typing import NamedTuple

MARKER = "[redacted]"

PASSWORD = "a password"
TOKEN = "a key or token"
PRIVATE_KEY = "a private key"
CARD = "a card number"


class Found(NamedTuple):
    """Where a secret is, in characters. It never holds the secret itself."""

    start: int
    end: int
    kind: str
