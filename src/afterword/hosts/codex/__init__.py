"""The Codex CLI, its desktop app and its IDE extension."""
