"""The sync key as the server keeps it: wrapped by the master password and by recovery keys."""

import time
from collections.abc import Sequence

import msgspec
import pyrage
from nacl.exceptions import CryptoError
from nacl.secret import Aead
from pyrage import x25519

from afterword.errors import AfterwordError
from afterword.memory import Plain
from afterword.sync.device.cipher import derive
from afterword.vault import password

_LATEST_RECIPIENTS = 31  # Beside the first device's.


class Keyring(Plain, frozen=True):
    by_password: bytes
    by_recovery: bytes
    # Secret, since age does not say who sealed a file: with a recipient, one could forge the above.
    label: bytes


class Label(Plain, frozen=True):
    changed: float  # When the password last changed.
    recipients: tuple[str, ...]


def make(seed: bytes, secret: str, recipient: str, old: bytes = b"") -> bytes:
    """For a new account, or a new password."""
    before = label(old, seed) if old else Label(0, ())
    changed = max(time.time(), before.changed + 1)
    return _seal(seed, password.wrap(seed, secret), changed, [*before.recipients, recipient])


def extend(wrapped: bytes, seed: bytes, recipient: str) -> bytes:
    """Let another device's recovery key open it too."""
    if recipient in (before := label(wrapped, seed)).recipients:
        return wrapped
    recipients = [*before.recipients, recipient]
    changed = before.changed + 1e-3  # Beats the old keyring, and loses to a change of password.
    return _seal(seed, _parse(wrapped).by_password, changed, recipients)


def merged(theirs: bytes, ours: bytes, seed: bytes) -> bytes:
    """The later change of password wins, and loses no recovery key that the other side added."""
    other, own = label(theirs, seed), label(ours, seed)
    if other.changed >= own.changed:
        return theirs
    return _seal(seed, _parse(ours).by_password, own.changed, [*other.recipients, *own.recipients])


def unwrap(wrapped: bytes, secret: str) -> bytes:
    keyring = _parse(wrapped)
    try:
        if recovery := password.as_recovery_key(secret):
            seed = bytes(pyrage.decrypt(keyring.by_recovery, [x25519.Identity.from_str(recovery)]))
        else:
            seed = password.unwrap(keyring.by_password, secret)
    except (AfterwordError, CryptoError, pyrage.DecryptError, pyrage.IdentityError):
        raise AfterwordError(
            "Wrong password for the account's sync key; give the master password that was last "
            "set on one of its devices, or a recovery key."
        ) from None
    label(wrapped, seed)
    return seed


def label(wrapped: bytes, seed: bytes) -> Label:
    """Decrypting the label also proves that a holder of the sync key made the keyring."""
    keyring = _parse(wrapped)
    try:
        opened = _box(seed).decrypt(keyring.label, keyring.by_password + keyring.by_recovery)
    except CryptoError:
        raise _foreign() from None
    return msgspec.json.decode(opened, type=Label)


def _seal(seed: bytes, by_password: bytes, changed: float, recipients: Sequence[str]) -> bytes:
    first, *others = dict.fromkeys(recipients)
    kept = (first, *others[-_LATEST_RECIPIENTS:])
    by_recovery = bytes(pyrage.encrypt(seed, [x25519.Recipient.from_str(each) for each in kept]))
    content = msgspec.json.encode(Label(changed, kept))
    sealed = bytes(_box(seed).encrypt(content, by_password + by_recovery))
    return msgspec.json.encode(Keyring(by_password, by_recovery, sealed))


def _box(seed: bytes) -> Aead:
    return Aead(derive(seed, "keyring"))


def _parse(wrapped: bytes) -> Keyring:
    try:
        return msgspec.json.decode(wrapped, type=Keyring)
    except (ValueError, RecursionError):
        raise _foreign() from None


def _foreign() -> AfterwordError:
    return AfterwordError(
        "The server's copy of the sync key is damaged or somebody else's; "
        "ask its operator to restore the account, or to make it anew."
    )
