import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from motifnest.datastore.downloads import tompa
from motifnest.datastore.downloads.named import read_named
from motifnest.engine import run
from motifnest.engine.benchmarks.tompa import KEY
from motifnest.engine.formats.sites import read_sites
from motifnest.engine.runtime.errors import InputError


def sets(*folder):
    return read_named("benchmark", ["tompa", *folder], {}).sequences


@pytest.fixture
def mirror(shared, tmp_path, monkeypatch):
    """The source's files on a loopback server, which stands in for it."""
    root = tmp_path / "mirror"
    for path in tompa.SHA256:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(shared / "tompa/original" / (root / path).name, root / path)
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=root))
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(tompa, "SOURCE", f"http://127.0.0.1:{server.server_port}")
    yield root
    server.shutdown()
    server.server_close()


def test_the_pins_are_the_published_ones(shared):
    for line in (shared / "tompa/original/SOURCES.tsv").read_text().splitlines()[1:]:
        _, repository, commit, path, sha256 = line.split("\t")
        assert tompa.SOURCE.endswith(f"/{repository}/{commit}/resources")
        assert tompa.SHA256[path.removeprefix("resources/")] == sha256


def test_downloaded_sets_have_the_corrected_sites_and_are_kept(shared, mirror):
    sets()
    shutil.rmtree(mirror)
    for name, sequences in sets().items():
        corrected = read_sites(shared / f"tompa/{name}.sites.bed", sequences)
        assert sequences.truth.as_json(sequences.names) == corrected.as_json(sequences.names)


def test_a_changed_file_is_discarded(mirror, home):
    (mirror / "Tompa/Real/yst/yst04r.fasta").write_text(">seq_0\nACGT\n")
    with pytest.raises(InputError, match="checksum"):
        sets()
    assert not list(home.rglob("*yst04r*"))


def test_a_file_that_is_gone_is_named(mirror):
    (mirror / KEY).unlink()
    with pytest.raises(InputError, match=r"Could not download .*answer"):
        sets()


def test_a_folder(shared, tmp_path):
    original = shared / "tompa/original"
    assert len(sets(str(original))["yst04r"].truth) == 7
    shutil.copyfile(original / KEY, tmp_path / KEY)
    shutil.copyfile(original / "hm03r.fasta", tmp_path / "hm03r.fasta")
    with pytest.raises(InputError, match=r"has no yst04r\.fasta"):
        run("benchmark", "tompa", tmp_path, sets="yst04r")
    shutil.copyfile(original / "yst08r.fasta", tmp_path / "yst04r.fasta")
    with pytest.raises(InputError, match="not in yst04r"):
        sets(str(tmp_path))
