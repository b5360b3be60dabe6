from tests.support.local import local, make_local  # noqa: F401
