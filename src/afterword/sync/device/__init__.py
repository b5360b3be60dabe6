"""A device's side of sync. None of it is loaded until there is a server."""
