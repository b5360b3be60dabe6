class AfterwordError(Exception):
    """A failure that a person can act on. The message names the cause and the remedy."""


class LockedError(AfterwordError):
    """The vault waits for its master password."""
