"""The one background process, which owns the key, the models and all writes."""
