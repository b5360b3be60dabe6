"""Reading text without a model: its words, its English, its dates and its shell commands."""
