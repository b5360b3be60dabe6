"""What must not be stored, and its removal."""
