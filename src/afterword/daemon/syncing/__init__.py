"""Sync inside the daemon. None of it is loaded until there is a server."""
