"""Logging in and out, and the account's devices and keys."""

import os
import secrets
from collections.abc import Callable
from contextlib import suppress

import msgspec
from pyrage import x25519

from afterword.errors import AfterwordError, LockedError
from afterword.privacy.gate import Gate
from afterword.protocol.sync import AddKey, Device, LogIn, RevokeDevice
from afterword.sync.control import SyncControl
from afterword.sync.device import keyring, state
from afterword.sync.device.remote import Declined, Remote
from afterword.sync.device.state import ACCOUNT, Account
from afterword.sync.messages import Nothing, accounts
from afterword.sync.messages.accounts import AccountOverview, NewKey, Revoke, SetKeyring
from afterword.system import locks
from afterword.vault import keys, password
from afterword.vault.keeper import Keeper


def log_in(request: LogIn, keeper: Keeper, sync: Callable[[], SyncControl]) -> str:
    """The vault keeps its key and its memories. The sync key is another one, kept inside it."""
    _unlock(keeper, request.password)
    with Remote(request.server, request.token) as remote:
        return _log_in(request, keeper, sync(), remote)


def _log_in(request: LogIn, keeper: Keeper, sync: SyncControl, remote: Remote) -> str:
    vault, paths, secret = sync.vault, keeper.paths, request.password
    overview = remote.call(accounts.OVERVIEW, Nothing())
    with sync.stopped(), locks.locked(paths.key_lock):
        known = vault.local.get(ACCOUNT)
        if known and (known.server, known.name) != (remote.server, overview.account):
            raise AfterwordError(
                f"This device is logged in as {known.name} at {known.server}; "
                "run `afterword logout` first."
            )
        file, given = keys.read(paths), password.as_recovery_key(secret)
        protected = file.wrap == "password"
        if not overview.keyring:
            password.check(secret)
            if protected:
                keeper.guesses.open_with(
                    secret
                )  # A slip here would wrap the key in a password nobody knows.
        seed = keyring.unwrap(overview.keyring, secret) if overview.keyring else None
        recovery = x25519.Identity.from_str(given) if given else x25519.Identity.generate()
        recipient = file.recipient if protected else str(recovery.to_public())
        if seed is None:
            seed = known.seed if known else os.urandom(32)  # The server may have lost it.
        wrapped = _publish(remote, overview, seed, secret, recipient)
        if not protected:
            # With only a recovery key, that alone opens the vault until a password is set.
            password.protect(paths, vault.keys, secrets.token_hex() if given else secret, recovery)
        if known and known.seed != seed:
            state.leave(vault)
        account = Account(
            remote.server, request.token, overview.account, overview.own.id, seed, wrapped
        )
        vault.local.put(ACCOUNT, "", account)
    if known and known.token != request.token:
        _sign_out(known)
    return "" if protected or given else str(recovery)


def _unlock(keeper: Keeper, secret: str) -> None:
    try:
        with keeper.open():
            pass
    except LockedError:
        if keys.read(keeper.paths).wrap != "password":
            raise
        keeper.unlock(keeper.guesses.open_with(secret))


def _publish(
    remote: Remote, overview: AccountOverview, seed: bytes, secret: str, recipient: str
) -> bytes:
    if not (old := overview.keyring):
        wrapped = keyring.make(seed, secret, recipient)
        remote.call(accounts.SET_KEYRING, SetKeyring(wrapped, old))
        return wrapped
    while True:
        wrapped = keyring.extend(old, seed, recipient)
        try:
            remote.call(accounts.SET_KEYRING, SetKeyring(wrapped, old))
            return wrapped
        except Declined:  # Many machines may log in at once.
            if old == (old := remote.call(accounts.OVERVIEW, Nothing()).keyring):
                raise


def log_out(sync: SyncControl) -> str:
    account = sync.running().account
    with sync.stopped():
        state.leave(sync.vault)
    return _sign_out(account)


def _sign_out(account: Account) -> str:
    try:
        with Remote(account.server, account.token) as remote, suppress(Declined):
            remote.call(accounts.LOG_OUT, Nothing())
    except AfterwordError as error:
        return str(error)
    return ""


def list_devices(remote: Remote) -> list[Device]:
    listed = remote.call(accounts.CREDENTIALS, Nothing())
    return [Device(**msgspec.structs.asdict(each)) for each in listed.credentials]


def add_key(request: AddKey, remote: Remote, gate: Gate) -> tuple[str, str]:
    name = gate.admit("name", request.name)
    try:
        wanted = msgspec.convert({"name": name, "days": request.days}, NewKey)
    except msgspec.ValidationError:
        raise AfterwordError(
            "A key has a name of 1 to 64 characters and lasts up to 36,500 days; correct that."
        ) from None
    issued = remote.call(accounts.NEW_KEY, wanted)
    return issued.id, issued.api_key


def revoke_device(request: RevokeDevice, remote: Remote) -> None:
    if all(c.id != request.id for c in remote.call(accounts.CREDENTIALS, Nothing()).credentials):
        raise AfterwordError("No device or key has that id; `afterword devices` lists them.")
    remote.call(accounts.REVOKE, Revoke(request.id))
