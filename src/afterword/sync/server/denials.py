"""Every way in which the server says no."""


class Denial(Exception):
    def __init__(self, status: int, error: str, message: str) -> None:
        super().__init__(message)
        self.status, self.error, self.message = status, error, message


def refused() -> Denial:
    """The same for a wrong, expired or revoked credential and for what is somebody else's."""
    return Denial(401, "refused", "The credential is not valid, or gives no access to that.")


def stale() -> Denial:
    return Denial(409, "stale", "That was changed meanwhile; try again.")


def invalid(cause: object) -> Denial:
    return Denial(400, "invalid", f"The request is not valid ({cause}); correct it.")


def limit(message: str) -> Denial:
    return Denial(403, "limit", message)


def unavailable() -> Denial:
    return Denial(503, "unavailable", "The server cannot reach its database; try again later.")
