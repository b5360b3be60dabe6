"""Every way in which the server says no."""


class Refusal(Exception):
    def __init__(self, status: int, error: str, message: str) -> None:
        super().__init__(message)
        self.status, self.error, self.message = status, error, message


def refused() -> Refusal:
    """The same for a wrong, expired or revoked credential and for what is somebody else's."""
    return Refusal(401, "refused", "The credential is not valid, or gives no access to that.")


def stale() -> Refusal:
    return Refusal(409, "stale", "That was changed meanwhile; try again.")


def invalid(cause: object) -> Refusal:
    return Refusal(400, "invalid", f"The request is not valid ({cause}); correct it.")


def limit(message: str) -> Refusal:
    return Refusal(403, "limit", message)


def unavailable() -> Refusal:
    return Refusal(503, "unavailable", "The server cannot reach its database; try again later.")
