import os
import shlex
from pathlib import Path

import pytest

from motifnest import cli

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared():
    """The folder of outside test data, which lies beside the checkout."""
    if not SHARED.is_dir():
        assert not os.environ.get("CI"), f"CI needs the outside test data in {SHARED}"
        pytest.skip("the outside test data is not beside this checkout")
    return SHARED


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the user's own store."""
    monkeypatch.setenv("MOTIFNEST_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("MOTIFNEST_COMPILE_AT_START", "0")
    return tmp_path / "home"


@pytest.fixture
def motifnest(capsys, tmp_path, monkeypatch):
    """Run the command in a folder of its own, and give its exit code, stdout and stderr."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        try:
            code = cli.main(shlex.split(line))
        except SystemExit as stop:
            code = stop.code
        return code, *capsys.readouterr()

    return run


def pytest_make_parametrize_id(val, argname):
    """Gzipped bytes hold the time, and would give a test another name in each worker."""
    return argname if isinstance(val, bytes) else None
