"""Notes about a repository that can be read off its tracked files and its log, with no model."""
