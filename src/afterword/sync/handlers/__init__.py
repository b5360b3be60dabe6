"""The daemon's answers to requests about sync, all of which are closed to agents."""
