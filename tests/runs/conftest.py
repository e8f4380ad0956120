import pytest

from labsreport.runs import read_runs


@pytest.fixture
def read(tmp_path):
    """Saves a text as a file, and reads its runs."""

    def read(text, name="runs.csv", **options):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_runs(tmp_path / name, **options)

    return read
