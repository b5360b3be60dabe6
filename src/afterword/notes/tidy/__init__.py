"""Finding what looks out of order among the notes, and putting it right."""
