"""Several devices and teams. docs/protocol.md describes the protocol."""
