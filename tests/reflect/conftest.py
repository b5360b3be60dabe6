import os

import pytest

from afterword.hosts import readers
from afterword.protocol.reflect import Job
from afterword.reflect import run
from tests.support.endpoint import Endpoint


@pytest.fixture
def endpoint():
    with Endpoint() as serving:
        yield serving


@pytest.fixture
def reflect(desk, endpoint):
    """One run in this process, with these steps of the model."""

    def reflect(*steps, **options):
        endpoint.steps += steps
        reader = readers.reader(endpoint.url, "scripted")
        job = Job(os.urandom(16).hex(), reader.batch_tokens, **options)
        return run.run(desk.local, str(desk.root), reader, job)

    return reflect
