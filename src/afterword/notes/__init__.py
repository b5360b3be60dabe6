"""What is saved on purpose: notes, their facts, and keeping them in order."""
