"""What every request about sync needs first."""

from typing import Any

from afterword.daemon.requests.call import Call
from afterword.daemon.syncing.syncer import Syncer
from afterword.errors import AfterwordError
from afterword.protocol import Request
from afterword.sync.remote import Remote


def for_the_person(request: Request[Any]) -> None:
    if request.agent:
        raise AfterwordError("Sync and teams are closed to agents; ask the person.")


def syncer(call: Call, request: Request[Any]) -> Syncer:
    for_the_person(request)
    if not (found := call.core.syncer):
        raise AfterwordError("This device has no sync server; run `afterword login URL`.")
    return found


def remote(call: Call, request: Request[Any]) -> Remote:
    account = syncer(call, request).account
    return call.enter_context(Remote(account.server, account.token))
