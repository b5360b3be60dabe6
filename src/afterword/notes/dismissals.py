"""The findings and proposed rules that the person has turned down."""

from afterword.memory import SHORT_ID, Plain, make_id
from afterword.vault.records import Kind, Record
from afterword.vault.store import Vault


class Dismissal(Plain, frozen=True):
    value: str = ""  # The finding's key, which is a hash.


DISMISSAL = Kind("dismissal", Dismissal)


def key(*parts: str) -> str:
    return make_id("finding", *sorted(parts))[:SHORT_ID]


def keys(vault: Vault) -> set[str]:
    return {dismissal.value for dismissal in vault.records.latest(DISMISSAL).values()}


def record(vault: Vault, key: str) -> Record:
    return vault.records.new(DISMISSAL, make_id("dismissal", key), Dismissal(key))
