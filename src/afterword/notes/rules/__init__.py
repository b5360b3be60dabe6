"""Standing rules: the notes that every session gets whole, as the person's instructions."""
