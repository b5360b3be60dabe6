"""The steps of `install` and `uninstall`. What a host needs is for `hosts/` to say."""
