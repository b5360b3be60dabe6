import pytest

from afterword.errors import AfterwordError
from afterword.vault.store import Vault


def test_a_deleted_vault_is_named_and_starts_afresh_only_when_asked(vault):
    paths = vault.paths
    vault.db.close()
    paths.vault.unlink()
    with pytest.raises(AfterwordError, match=f"is missing.* delete {paths.vault_made} to start"):
        Vault(paths, vault.keys)
    assert not paths.vault.exists()
    paths.vault_made.unlink()
    Vault(paths, vault.keys).db.close()
    assert paths.vault.exists()
