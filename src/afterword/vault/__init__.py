"""The encrypted database, its keys, and the spool in front of it."""
