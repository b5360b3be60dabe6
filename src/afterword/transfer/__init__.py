"""Memories on their way into the vault from files, and out of it."""
