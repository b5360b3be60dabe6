import pytest

from afterword.privacy.gate import Gate
from afterword.privacy.secrets import Redactor


@pytest.fixture(scope="session")
def redactor():
    return Redactor()


@pytest.fixture(scope="session")
def gate():
    return Gate()
