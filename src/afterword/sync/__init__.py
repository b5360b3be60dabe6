"""A device's side of sync. docs/protocol.md describes the protocol."""
