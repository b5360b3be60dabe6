"""Choosing the few memories that help a prompt, or none."""
