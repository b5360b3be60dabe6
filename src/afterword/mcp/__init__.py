"""The agent's own tools, over the Model Context Protocol."""
