"""The entities that notes name, and the facts between them over time."""
