import pytest

from quillprint.exploration.explore import explore


@pytest.fixture(scope="session")
def demo_exploration(demo_corpus):
    return explore(demo_corpus / "known", words=["freedom", "of the"], lines=5)
