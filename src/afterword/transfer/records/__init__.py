"""Whole records, as an export or a sync carries them."""
