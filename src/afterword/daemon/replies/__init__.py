"""What an event is answered with. Each module here adds its part to the exchange, or nothing."""

from afterword.daemon.replies import briefing, recalling, reminding, saves
from afterword.daemon.replies.exchange import Exchange

_PARTS = (saves, briefing, recalling, reminding)  # Recall leaves out what the brief holds.


def prepare(exchange: Exchange) -> None:
    if exchange.begin():
        for part in _PARTS:
            part.respond(exchange)
