import pytest

from support import write_planted


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Every test runs in an empty folder."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def base(tmp_path_factory):
    """Folders A and B: three types of 100 cells each, with a batch effect in B."""
    parent = tmp_path_factory.mktemp("base")
    return write_planted(parent / "A"), write_planted(parent / "B", shifted=True)


def pytest_make_parametrize_id(val, argname):
    """Bytes stay out of a test's name: gzip's hold the time, and parallel workers must agree."""
    return argname if isinstance(val, bytes) else None
