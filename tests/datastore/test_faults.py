"""Nothing stored is lost, and the user is told why, when the process or the disk fails."""

import hashlib
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import duckdb
import pytest

from motifnest.datastore.downloads.files import download
from motifnest.datastore.jobs.request import run_now
from motifnest.datastore.store import database
from motifnest.datastore.store.database import StoreError
from motifnest.datastore.store.run import LOCAL
from motifnest.datastore.store.store import Store
from motifnest.engine.runtime.errors import InputError
from motifnest.engine.runtime.tasks import silent

PREAMBLE = """
import os, sys, time
from motifnest.datastore.store.database import StoreError
from motifnest.datastore.jobs.request import record
from motifnest.datastore.store.run import Recipe, Run
from motifnest.datastore.store.store import Store
store = Store()
"""


def program(code, *arguments):
    command = [sys.executable, "-c", PREAMBLE + code, *arguments]
    return subprocess.Popen(command, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE, text=True)


def test_a_kill_in_a_write_loses_no_finished_write():
    for round_ in range(3):
        code = """
for n in range(10**5):
    store.save_cell(f'{sys.argv[1]}-{n}', bytes([n % 256]) * 99999)
    print(n, flush=True)
"""
        with program(code, str(round_)) as writer:
            for _ in range(3):
                last = int(writer.stdout.readline())
            time.sleep(0.007 * round_)
            writer.kill()
            last = int([last, *writer.stdout.read().split()][-1])
        expected = {f"{round_}-{n}": bytes([n % 256]) * 99999 for n in range(last + 1)}
        assert Store().cells(expected) == expected


def test_a_run_whose_process_was_killed_shows_as_cut_off():
    code = "record(store, Run('local', 'a', 'front', Recipe((), {}, {}), 'd', 'k')); print(flush=True); time.sleep(60)"
    with program(code) as process:
        process.stdout.readline()
        assert [run.status for run in Store().runs()] == ["running"]
        process.kill()
    assert [run.status for run in Store().runs()] == ["cut off"]


def test_processes_and_threads_share_a_new_store():
    code = "for n in range(15): store.save_cell(f'{sys.argv[1]}{n}', b'x'); store.save_cell('same', b'y')"
    writers = [program(code, name) for name in "ab"]
    threads = [threading.Thread(target=Store().save_cell, args=(f"c{n}", b"x")) for n in range(15)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert [writer.communicate() and writer.returncode for writer in writers] == [0, 0]
    assert len(Store().cells(["same", *(f"{name}{n}" for name in "abc" for n in range(15))])) == 46


def test_a_full_disk_is_named_and_the_store_survives_it():
    Store().save_cell("before", b"kept")
    code = """
import resource
resource.setrlimit(resource.RLIMIT_FSIZE, (store.path.stat().st_size + 10**6,) * 2)
for write in (store.save_cell, store.save_data):
    try:
        write('large', os.urandom(3 * 10**7))
    except StoreError as error:
        print(error)
print(store.cells(['before']))
"""
    output = program(code).communicate()[0]
    assert output.count("disk is full") == 2
    assert "kept" in output
    assert Store().cells(["before", "large"]) == {"before": b"kept"}
    assert not list(Store().folder.glob("data/*"))


def test_a_read_only_store_can_be_read_and_names_why_it_cannot_be_written():
    code = """
import tempfile, pathlib
with tempfile.TemporaryDirectory() as name:
    store = Store(pathlib.Path(name))
    store.save_cell('before', b'kept')
    store.path.chmod(0o444), store.folder.chmod(0o555)
    user = os.geteuid()
    os.seteuid(user or 65534)  # root may write anywhere
    try:
        store.save_cell('after', b'')
    except StoreError as error:
        print(error)
    print(store.cells(['before', 'after']))
    os.seteuid(user)
"""
    output = program(code).communicate()[0]
    assert "cannot be written" in output
    assert "{'before': b'kept'}" in output


def test_a_store_that_cannot_be_written_costs_the_command_no_result(home, request_of):
    home.write_text("a file where the folder should be")
    warnings = []
    result, _, cached = run_now(request_of(), silent, warnings.append)
    assert result.hypervolume > 0
    assert not cached
    assert warnings == [
        "The store (store.duckdb in MOTIFNEST_HOME) cannot be written. "
        "Set MOTIFNEST_HOME to a folder that you can write to. This run is not stored."
    ]


def test_a_result_that_cannot_be_stored_is_still_shown(service, finish, request_of, monkeypatch):
    def full(*_):
        raise StoreError("The disk is full.")

    monkeypatch.setattr(Store, "finish", full)
    run = finish(request_of(), LOCAL)
    assert (run.status, service.why_unsaved(run)) == ("done", "The disk is full.")
    assert service.result(run).hypervolume > 0


@pytest.mark.parametrize("damage", [lambda whole: b"not a database" * 999, lambda whole: whole[:20_000]])
def test_a_damaged_store_is_named_and_left_as_it_is(damage):
    store = Store()
    store.save_cell("a", b"1")
    store.path.write_bytes(damaged := damage(store.path.read_bytes()))
    with pytest.raises(StoreError, match="damaged"):
        store.save_cell("b", b"2")
    assert store.path.read_bytes() == damaged


def test_a_store_from_a_newer_release_is_named_and_left_as_it_is():
    store = Store()
    store.save_cell("a", b"1")
    with duckdb.connect(store.path) as connection:
        connection.execute("INSERT INTO version VALUES (99)")
    before = store.path.read_bytes()
    with pytest.raises(StoreError, match="newer release"):
        store.save_cell("b", b"2")
    assert store.path.read_bytes() == before


def test_an_older_store_is_migrated_whole_or_not_at_all(monkeypatch):
    Store().save_cell("a", b"1")
    released = database.MIGRATIONS
    monkeypatch.setattr(database, "MIGRATIONS", (*released, "DELETE FROM cells; SELECT no_such_column"))
    with pytest.raises(StoreError):
        Store().cells(["a"])
    monkeypatch.setattr(database, "MIGRATIONS", (*released, "INSERT INTO cells VALUES ('b', '2', 'local', 0)"))
    assert Store().cells("ab") == Store().cells("ab") == {"a": b"1", "b": b"2"}


def test_a_store_that_another_program_holds_is_named(monkeypatch):
    Store().save_cell("a", b"1")
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0.05)
    with program("import duckdb; held = duckdb.connect(store.path); print(flush=True); time.sleep(60)") as holder:
        holder.stdout.readline()
        with pytest.raises(StoreError, match="another program"):
            Store().runs()
        holder.kill()


@pytest.mark.parametrize(("sent", "message"), [(b"half", "Could not download"), (b"other thing", "wrong checksum")])
def test_a_bad_download_leaves_nothing_behind(home, sent, message):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Length", "11")
            self.end_headers()
            self.wfile.write(sent)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.handle_request).start()
        with pytest.raises(InputError, match=message):
            download(f"http://127.0.0.1:{server.server_port}/a", "a", hashlib.sha256(b"whole thing").hexdigest())
    assert not list(home.glob("downloads/*"))
