"""The one way in: all text passes through here before it is stored or logged."""

from afterword.errors import AfterwordError
from afterword.privacy.printable import printable
from afterword.privacy.private import strip_private
from afterword.privacy.secrets import Redactor


class Gate:
    def __init__(self) -> None:
        self._redactor = Redactor()

    def clean(self, text: str) -> str:
        """Captured text, without control characters, private spans or secrets."""
        return self._redactor.redact(_public(text))

    def admit(self, what: str, text: str) -> str:
        """Text saved on purpose. A secret in it is refused, since its author can reword it."""
        text = _public(text)
        if kind := self._redactor.find(text):
            raise AfterwordError(
                f"The {what} seems to hold {kind}, so nothing was saved; "
                "leave the secret out, or say where it is kept instead."
            )
        return text


def _public(text: str) -> str:
    # Control characters go first, or one in the middle of a tag or a secret would disguise it.
    return strip_private(printable(text))
