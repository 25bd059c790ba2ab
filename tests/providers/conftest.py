"""These tests need .ci/providers.txt. A package that is missing is an error, never a skip."""

import os

import pytest
from chat_server import serve

os.environ.update(LITELLM_LOCAL_MODEL_COST_MAP="True", LANGSMITH_TRACING="false")


@pytest.fixture
def server():
    with serve() as server:
        yield server
