"""Signing in through a browser (RFC 8628)."""

import socket
import time
from collections.abc import Callable

from afterword.errors import AfterwordError
from afterword.sync.device.remote import Declined, Remote, Unreachable
from afterword.sync.messages import accounts
from afterword.sync.messages.accounts import Grant, Token

_SLOW_DOWN_SECONDS = 5


def sign_in(server: str, show: Callable[[str, str], None]) -> str:
    """The device's token. `show` gets the page to open, and the code that it has to show."""
    with Remote(server) as remote:
        client = {"client_id": "afterword"}
        grant = remote.submit(accounts.DEVICE_PATH, client | {"name": socket.gethostname()}, Grant)
        # Not the address that the server names, which could be anything for a browser to open.
        show(f"{server}{accounts.APPROVAL_PATH}?user_code={grant.user_code}", grant.user_code)
        form = client | {"grant_type": accounts.DEVICE_GRANT, "device_code": grant.device_code}
        deadline, interval = time.monotonic() + grant.expires_in, max(grant.interval, 1)
        while time.monotonic() + interval < deadline:
            time.sleep(interval)
            try:
                return remote.submit(accounts.TOKEN_PATH, form, Token).access_token
            except Unreachable:
                continue
            except Declined as declined:
                if declined.error == "slow_down":
                    interval += _SLOW_DOWN_SECONDS
                elif declined.error != "authorization_pending":
                    raise
    raise AfterwordError("Nobody approved this device in time; run `afterword login` again.")
