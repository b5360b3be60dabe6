"""What an event is answered with. Each module here adds its part to the exchange, or nothing."""

from afterword.daemon.replies import recalling
from afterword.daemon.replies.exchange import Exchange

_PARTS = (recalling,)


def prepare(exchange: Exchange) -> None:
    if exchange.begin():
        for part in _PARTS:
            part.respond(exchange)
