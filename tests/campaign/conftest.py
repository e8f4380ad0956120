import pytest

from campaign_helpers import Started


@pytest.fixture
def start(tmp_path_factory):
    """Start the labsreport command in a process of its own, which ends with the test."""
    processes = []

    def start(*words, **options):
        processes.append(Started(words, tmp_path_factory.mktemp("output"), **options))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.join()
