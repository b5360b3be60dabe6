"""A project's repository: its identity, and how its files and branches have moved on."""
