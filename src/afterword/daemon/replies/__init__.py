"""What an event is answered with. Each module here adds its part to the exchange, or nothing."""

from afterword.daemon.replies import (
    advising,
    briefing,
    catching_up,
    handing_off,
    recalling,
    reminding,
    saves,
)
from afterword.daemon.replies.exchange import Exchange

# The brief goes before recall, which leaves out what it holds.
_PARTS = (saves, briefing, handing_off, recalling, advising, reminding, catching_up)


def prepare(exchange: Exchange) -> None:
    if exchange.begin():
        for part in _PARTS:
            part.respond(exchange)
