"""A loopback server with GEO's folders, which stands in for it."""

import gzip
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

from motifnest.datastore.downloads import geo
from tests.cohort import series_matrix

MATRIX = gzip.compress(series_matrix().encode())
SERIES = {
    "/series/GSE9nnn/GSE9222/matrix/": ["GSE9222-GPL3718", "GSE9222-GPL3720"],
    "/series/GSE16nnn/GSE16125/matrix/": ["GSE16125"],
    "/series/GSEnnn/GSE12/matrix/": ["GSE12"],  # its transfer is cut short
    "/series/GSEnnn/GSE13/matrix/": [],
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requested.append(self.path)
        folder, _, name = self.path.rpartition("/")
        files = [f"{accession}_series_matrix.txt.gz" for accession in SERIES.get(f"{folder}/", ())]
        if f"{folder}/" not in SERIES or name not in ("", *files):
            self.send_error(404)
            return
        rows = "".join(f'<a href="{file}">{file[:20]}..&gt;</a> 2024-05-06 07:08  1.5M  \n' for file in files)
        body = MATRIX if name else f'<pre><a href="/geo/">Parent Directory</a>  -\n{rows}</pre>'.encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:100] if name.startswith("GSE12_") else body)

    def log_message(self, *_):
        pass


@contextmanager
def geo_server(monkeypatch):
    """Gives the list of the paths that were requested."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requested = []
        monkeypatch.setattr(geo, "SERVER", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server.requested
        finally:
            server.shutdown()
