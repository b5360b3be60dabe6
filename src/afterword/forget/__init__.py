"""Deleting for good: what a person forgets, and what has grown too old."""
