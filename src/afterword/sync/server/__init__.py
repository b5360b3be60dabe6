"""The sync server. It holds ciphertext, and all of its state is in PostgreSQL."""
