import socket

import pytest

from afterword.errors import AfterwordError
from afterword.system import ports


def test_the_url_names_the_port_that_was_found_and_a_second_listener_is_refused():
    with ports.listen("127.0.0.1", 0) as listener:
        port = listener.getsockname()[1]
        assert ports.url(listener) == f"http://127.0.0.1:{port}"
        socket.create_connection(("127.0.0.1", port)).close()
        with pytest.raises(AfterwordError, match=r"\(Address already in use\); give another"):
            ports.listen("127.0.0.1", port)


@pytest.mark.parametrize(
    ("address", "port", "cause"),
    [("127.0.0.1", -1, "0 to 65535"), ("127.0.0.1", 65536, "0 to 65535"), ("é" * 99, 0, "--bind")],
)
def test_what_is_no_address_gets_a_sentence(address, port, cause):
    with pytest.raises(AfterwordError, match=cause):
        ports.listen(address, port)
