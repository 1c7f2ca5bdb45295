from fifofit.model.runtime import prepare
from fifofit.progress import Monitor


def pytest_sessionstart(session):
    """Fetch the tool chain and build the kernel before any test can be kept waiting by it."""
    prepare(Monitor())
