import pytest

from coursekit.checking.search import process


@pytest.fixture(autouse=True)
def search(monkeypatch):
    monkeypatch.delenv("COURSEKIT_SEARCH", raising=False)
    # So that the count of calls ends a search, and the machine's speed decides nothing.
    monkeypatch.setattr(process, "MOST_SECONDS", 60)
