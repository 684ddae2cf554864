import gzip
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from motifnest.datastore.downloads import ucsc
from motifnest.datastore.downloads.named import read_named
from motifnest.engine import read_input
from motifnest.engine.formats.source import Upload
from motifnest.engine.genome.catalogue import named_genomes
from motifnest.engine.runtime.errors import InputError
from tests.genomes import as_2bit, random_dna

PEAKS = Upload("peaks.bed", b"chr1\t1000\t1001\n")


@pytest.fixture
def asked(tmp_path, monkeypatch):
    """The paths that a server on loopback, laid out as UCSC's, is asked for."""
    (genes := tmp_path / "ucsc/hg38/bigZips/genes").mkdir(parents=True)
    (genes.parent / "hg38.2bit").write_bytes(as_2bit({"chr1": random_dna(np.random.default_rng(1), 9000)}))
    line = b'chr1\tRefSeq\ttranscript\t2001\t3000\t.\t+\t.\tgene_id "TP53"; transcript_id "NM_000546.6";\n'
    (genes / "hg38.ncbiRefSeq.gtf.gz").write_bytes(gzip.compress(line))
    (broken := tmp_path / "ucsc/mm10/bigZips").mkdir(parents=True)
    (broken / "mm10.2bit").write_text("<html>Down for maintenance</html>")
    paths = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            paths.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "ucsc")) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setattr(ucsc, "SERVER", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield paths
        server.shutdown()


def test_a_genome_is_downloaded_once_and_its_genes_only_for_a_list(asked):
    for _ in range(2):
        assert read_named("front", [PEAKS], {"genome": "hg38"}).organism == "vertebrates"
    assert asked == ["/hg38/bigZips/hg38.2bit"]
    for name in (b"tp53", b"NM_000546"):
        assert read_named("front", [Upload("g", name)], {"genome": "hg38"}).regions.labels() == ["chr1:1500-2000"]
    assert asked[1:] == ["/hg38/bigZips/genes/hg38.ncbiRefSeq.gtf.gz"]
    assert len(read_input("front", PEAKS, genome="hg38")) == 1


@pytest.mark.parametrize(
    ("name", "message"),
    [("mm10", "error page|no whole genome"), ("hg99", "HTTP 404"), ("../hg38", "There is no genome")],
)
def test_a_failed_download_leaves_no_genome(asked, name, message):
    with pytest.raises(InputError, match=message):
        read_named("front", [PEAKS], {"genome": name})
    assert list(named_genomes()) == ["yeast"]
    assert len(asked) == (name != "../hg38")
