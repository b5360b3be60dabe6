"""Memory for coding agents. `Client` and `AfterwordError` are public; the rest is private."""

from afterword.errors import AfterwordError

__version__ = "0.1.0"
__all__ = ["AfterwordError", "Client"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from afterword.client import Client


def __getattr__(name: str) -> object:
    # Every command and every hook on its slow path imports this file, so it loads nothing unasked.
    if name == "Client":
        from afterword.client import Client

        return Client
    raise AttributeError(f"module 'afterword' has no attribute {name!r}")
