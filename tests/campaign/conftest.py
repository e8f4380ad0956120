import subprocess
import sys

import pytest


@pytest.fixture
def start():
    """Start the labsreport command in a process of its own, which ends with the test."""
    processes = []

    def start(*words, **options):
        command = [sys.executable, "-m", "labsreport", *map(str, words)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        processes.append(subprocess.Popen(command, text=True, **pipes, **options))
        return processes[-1]

    yield start
    for process in processes:
        with process:
            process.kill()
