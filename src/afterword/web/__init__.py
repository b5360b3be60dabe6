"""The door for a browser on this machine."""
