"""Finding all that has to go when something is forgotten, or has grown too old."""
