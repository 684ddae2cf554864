import pytest

from motifnest.datastore.jobs.limits import Limits
from motifnest.datastore.jobs.request import Request
from motifnest.datastore.service import Service
from motifnest.datastore.store.store import Store
from motifnest.engine.motifs.front.settings import FrontSettings
from motifnest.engine.motifs.sequences import Sequences
from tests.datastore.helpers import ended


@pytest.fixture
def service():
    return Service(Store(), Limits())


@pytest.fixture
def request_of():
    def make(seed=1, text="ACGTTGACGTCATTGA"):
        data = Sequences.from_texts([text * 2, text[::-1] + text, "GG" + text])
        settings = FrontSettings(seed=seed, max_width=8, generations=2, shuffles=0)
        return Request("front", data, settings, "a'b.fasta", ("a'b.fasta",))

    return make


@pytest.fixture
def finish(service):
    """Start a request for an owner, and wait for its end."""

    def run(request, owner):
        started = service.start(request, owner)
        return ended(service, started)

    return run
