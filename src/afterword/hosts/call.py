"""One hook call, from the host's bytes to events and from a reply back to bytes."""

import json
from typing import Any

from msgspec import ValidationError

from afterword import hosts, limits
from afterword.errors import AfterwordError
from afterword.memory import Event, Plain, Reply
from afterword.transport import Header


class HookCall(Plain, frozen=True):
    host: str
    payload: dict[str, Any]
    events: list[Event]

    @classmethod
    def read(cls, header: Header, raw: bytes) -> "HookCall":
        if len(raw) > limits.PAYLOAD_BYTES:
            raise AfterwordError(f"An event of over {limits.PAYLOAD_BYTES >> 20} MB was left out.")
        delivery = hosts.Delivery(header.host, float(header.time), header.folder, header.hint)
        try:
            # Not msgspec, which refuses the half surrogate pairs that a cut JavaScript string has.
            payload = json.loads(raw.decode("utf-8-sig", "replace"))
            if not isinstance(payload, dict):
                raise ValueError
            events = list(hosts.events(header.host).parse(payload, delivery))
        except (ValueError, ValidationError, RecursionError) as error:
            title = hosts.TITLES[header.host]
            raise AfterwordError(f"{title} sent an event that was not understood.") from error
        return cls(header.host, payload, events)

    def answer(self, reply: Reply) -> bytes:
        output = hosts.events(self.host).render(self.payload, reply)
        return json.dumps(output).encode() if output else b""
