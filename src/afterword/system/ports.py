"""Listening on a TCP port, for the web page, remote agents and the sync server."""

import socket

from afterword.errors import AfterwordError


def listen(address: str, port: int) -> socket.socket:
    if not 0 <= port < 2**16:
        raise AfterwordError("A port goes from 0 to 65535; give another --port.")
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    try:
        listener = socket.create_server((address, port), family=family, backlog=2048)
    except (OSError, TypeError) as error:  # The second, for a name that cannot be encoded.
        cause = getattr(error, "strerror", str(error)).partition(" (while")[0]
        raise AfterwordError(f"Cannot listen ({cause}); give another --bind or --port.") from None
    # Accepted sockets inherit this. Without it, each page waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url(listener: socket.socket) -> str:
    address, port = listener.getsockname()[:2]
    return f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"
