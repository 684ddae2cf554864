import os
import shutil
import sys

import pytest

from tests.browser.visit import ROOT, chromium, serving


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        assert not os.environ.get("CI"), "CI needs chromium on PATH"
        pytest.skip("chromium is not on PATH")
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """One hosted server for all tests that look only at pages. Each is another visitor."""
    home = str(tmp_path_factory.mktemp("site"))
    with serving(MOTIFNEST_HOME=home, MOTIFNEST_COMPILE_AT_START="0") as (address, _):
        yield address


@pytest.fixture
def hosted():
    """A server on this test's own store."""
    with serving() as (address, _):
        yield address


@pytest.fixture
def local():
    with serving([sys.executable, str(ROOT / "cli.py")]) as (address, _):
        yield address
