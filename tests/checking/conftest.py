import pytest


@pytest.fixture(autouse=True)
def search(monkeypatch):
    monkeypatch.delenv("COURSEKIT_SEARCH", raising=False)
