"""The one background process, which owns the key, the model and all writes.

It has a life cycle, dispatch and a worker. What it does for a request is in that feature's folder.
"""
