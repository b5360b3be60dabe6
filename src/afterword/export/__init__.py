"""Records on their way out of the vault, and on their way back in."""
