"""What memories are about in the code, and how the code has moved on since."""
