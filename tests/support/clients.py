"""What the drivers of the three real clients share."""

from dataclasses import dataclass

from tests.support.programs import CLIENTS, require


def native(program, pattern):
    """The binary itself. npm's own link to it needs Node, or an install script that may not run."""
    require(program)
    return str(min(CLIENTS.parent.glob(pattern), key=lambda path: len(str(path))))


@dataclass
class Run:
    """One turn."""

    session: str
    requests: list
    shown: str = ""  # What the hooks told the person, where the client lets us see it.

    @property
    def sent(self):
        """All that the model had before it when the turn began."""
        return self.requests[0].text()
