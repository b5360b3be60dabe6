"""The master password. Wherever one is checked, the recovery key does as well."""

from afterword.protocol import Request


class SetPassword(Request[str], frozen=True):
    """Answers with the recovery key when there was no password before."""

    new: str
    current: str = ""


class RemovePassword(Request[None], frozen=True):
    current: str


class Lock(Request[None], frozen=True):
    pass


class Unlock(Request[None], frozen=True):
    password: str
