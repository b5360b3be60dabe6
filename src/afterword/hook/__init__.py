"""What a host runs at every event."""
