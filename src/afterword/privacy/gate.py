"""The one way in: all text passes through here before it is stored or logged."""

from afterword import limits
from afterword.errors import AfterwordError
from afterword.privacy.printable import printable
from afterword.privacy.private import strip_private
from afterword.privacy.secrets import Redactor


class Gate:
    def __init__(self) -> None:
        self._redactor = Redactor()

    def clean(self, text: str) -> str:
        """Captured text, without control characters, private spans or secrets, and bounded."""
        # Cut twice, so that a secret which the first cut splits is in what the second drops.
        bounded = limits.cut(_public(text), 2 * limits.TEXT_CHARS)
        return limits.cut(self._redactor.redact(bounded), limits.TEXT_CHARS)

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
