"""The `motifnest` command: the dashboard, or one job from a shell."""

import argparse
import atexit
import gc
import json
import os
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn

from motifnest.engine.jobs.registry import JOBS
from motifnest.engine.runtime.errors import InputError
from motifnest.engine.runtime.tasks import CORES, threads

ROOT = Path(__file__).resolve().parent
COMMANDS = {name: job.summary for name, job in JOBS.items()} | {
    "compile": "Compile the kernels now, so that the first job need not.",
}
SHOWN_ROWS = 25


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"motifnest: {message}. See {self.prog} --help.\n")


def main(words: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if words is None else list(words)
    # The engine runs its own threads, and idle BLAS threads would spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    arguments = make_parser(words[0] if words else "").parse_args(words)
    if arguments.command is None:
        return serve(arguments)

    # A job's objects are mostly modules. Searching them for garbage, while importing and at exit, takes 0.2 s.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)

    try:
        (job if arguments.command in JOBS else compile_kernels)(arguments)
    except InputError as error:
        say(f"motifnest: {' '.join(str(error).splitlines())}")
        return 2
    except MemoryError:
        say("motifnest: The job ran out of memory. Use a part of the data, or a larger computer.")
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


def make_parser(chosen: str) -> Parser:
    parser = Parser(prog="motifnest", description="With no command, starts the dashboard on this computer.")
    parser.add_argument("--port", type=int, metavar="N", help="The dashboard's port (default: 8501, or the next free).")
    parser.add_argument("--no-browser", action="store_true", help="Do not open the dashboard in a browser.")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if name == chosen != "compile":
            add_arguments(command, name)
    return parser


def add_arguments(parser: argparse.ArgumentParser, command: str) -> None:
    declared = JOBS[command]
    for name, text in declared.files.items():
        count: Any = "*" if name.endswith("...]") else "+" if name.endswith("...") else 1
        parser.add_argument("files", action="extend", nargs=count, metavar=name.strip("[.]"), help=text)
    forms: dict[str, dict[str, Any]] = {
        "file": {"metavar": "FILE"},
        "files": {"metavar": "FILE", "action": "append"},
        "text": {"metavar": "NAME"},
        "texts": {"metavar": "NAME", "action": "append"},
        "number": {"metavar": "N", "type": int},
        "switch": {"action": "store_true"},
    }
    for name, keyword in declared.keywords.items():
        parser.add_argument(f"--{declared.flag(name)}", dest=name, help=keyword.help, **forms[keyword.kind])

    parser.add_argument("--out", type=Path, metavar="DIR", help="Write the report and the exports here.")
    parser.add_argument("--json", action="store_true", help="Print JSON in place of a table.")
    parser.add_argument("--threads", type=int, metavar="N", help="Use this many threads (default: every core).")
    parser.add_argument("--no-cache", action="store_true", help="Neither reuse a stored result nor store this one.")
    for name, output in declared.outputs.items():
        parser.add_argument(flag(name), type=Path, metavar="FILE", help=output.help)
    if work := declared.distributes:
        parser.add_argument("--scheduler", metavar="ADDRESS", help=f"Run {work} on this Dask cluster.")

    group = parser.add_argument_group("settings")
    for name, option in declared.settings.options().items():
        kind = type(option.default)
        allowed = f" One of {', '.join(option.choices)}." if option.choices else ""
        text = f"{option.help}{allowed} (default: {option.default})".replace("%", "%%")
        form: dict[str, Any] = {"type": kind, "metavar": {int: "N", float: "X"}.get(kind, "NAME")}
        if kind is bool:
            form = {"action": argparse.BooleanOptionalAction}
        group.add_argument(flag(name), default=option.default, help=text, **form)


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def options_in(arguments: argparse.Namespace) -> tuple[Any, dict[str, Any], int]:
    """The settings, the reader's keywords that were given, and the number of threads."""

    if arguments.threads is not None and arguments.threads < 1:
        raise InputError("--threads must be at least 1.")
    given, kind = vars(arguments), JOBS[arguments.command].settings
    reading = {
        name: given[name]
        for name in JOBS[arguments.command].keywords
        if given[name] is not None and given[name] is not False
    }
    return kind(**{name: given[name] for name in kind.options()}), reading, arguments.threads or CORES


def serve(arguments: argparse.Namespace) -> int:
    from streamlit.web.cli import main as streamlit

    os.environ["MOTIFNEST_LOCAL"] = "1"
    options = ["--server.address=127.0.0.1", "--server.maxUploadSize=4000", "--server.maxMessageSize=4000"]
    options += [f"--server.port={arguments.port}"] if arguments.port else []
    options += ["--server.headless=true"] if arguments.no_browser else []
    return int(streamlit(["run", str(ROOT / "streamlit_app.py"), *options], standalone_mode=False) or 0)


def job(arguments: argparse.Namespace) -> None:
    from motifnest.datastore.downloads.named import read_named
    from motifnest.datastore.jobs.cluster import cluster, local_workers
    from motifnest.datastore.jobs.request import Request, history, run_now
    from motifnest.datastore.jobs.work import recalled
    from motifnest.datastore.store.run import LOCAL
    from motifnest.datastore.store.store import Store

    files = tuple(arguments.files)
    settings, reading, count = options_in(arguments)
    name = JOBS[arguments.command].hands_over(files, reading) or arguments.command
    with threads(count):
        data = read_named(name, files, reading)
        if earlier := history(Store(), name, LOCAL):
            data = recalled(name, data, earlier)
        said = [note for part in (data, *vars(data).values()) for note in getattr(part, "notes", ())]
        for note in said:
            say(note)
        estimate, scheduler = JOBS[name].cpu_seconds, getattr(arguments, "scheduler", None)
        with cluster(scheduler) if scheduler else local_workers(count, estimate(data, settings) if estimate else 0):
            if arguments.no_cache:
                result, seconds = JOBS[name].timed(data, settings, progress_line())
                cached = False
            else:
                request = Request(name, data, settings, Path(files[-1]).name, files, reading)
                result, seconds, cached = run_now(request, progress_line(), say)
    for note in result.notes:
        if note not in said:
            say(note)
    show(result, arguments.json, {"seconds": seconds, "cached": cached})
    for keyword, output in JOBS[name].outputs.items():
        if path := getattr(arguments, keyword):
            write(path, output.build(result))
    if arguments.out:
        write_exports(arguments.out, JOBS[name].exports(result))


def compile_kernels(_arguments: argparse.Namespace) -> None:
    from motifnest.engine.precompile import precompile

    precompile(progress_line())
    say("The kernels are compiled.")


def say(text: str) -> None:
    """Write a line to stderr, over any progress line."""
    print(f"\r\x1b[K{text}" if sys.stderr.isatty() else text, file=sys.stderr, flush=True)


def progress_line() -> Callable[[float, str], None]:
    """Progress on stderr: one line that a terminal rewrites, or a line now and then in a log."""
    terminal = sys.stderr.isatty()
    last, last_stage = time.monotonic(), ""

    def report(fraction: float, stage: str) -> None:
        nonlocal last, last_stage
        last_stage = stage or last_stage
        if time.monotonic() - last > (0.1 if terminal else 5.0):
            last = time.monotonic()
            line = f"{fraction:4.0%} {last_stage}"
            print(f"\r\x1b[K{line}" if terminal else f"{line}\n", end="", file=sys.stderr, flush=True)

    return report


def show(result: Any, as_json: bool, extra: dict[str, Any]) -> None:
    if sys.stderr.isatty():
        print("\r\x1b[K", end="", file=sys.stderr, flush=True)
    if as_json:
        print(json.dumps({"headline": result.headline(), **result.as_json(), **extra}, allow_nan=False))
        return
    print(result.headline())
    if rows := result.rows():
        columns = list(dict.fromkeys(name for row in rows for name in row))
        lines = [columns, *([as_cell(row.get(name)) for name in columns] for row in rows[:SHOWN_ROWS])]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        print("", *("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines), sep="\n")
        if len(rows) > SHOWN_ROWS:
            print(f"... and {len(rows) - SHOWN_ROWS:,} more, which --json and --out give.")


def as_cell(value: Any) -> str:
    return "" if value is None else f"{value:.3g}" if isinstance(value, float) else str(value)


def write_exports(folder: Path, exports: Sequence[Any]) -> None:
    for export in exports:
        write(folder / export.name, export.build())
    say(f"Wrote {', '.join(export.name for export in exports)} to {folder}.")


def write(path: Path, content: bytes) -> None:
    """Write a file whole or not at all, so that a full disk does not cost the copy that was there."""

    draft = path.with_name(f".{path.name}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error


if __name__ == "__main__":
    sys.exit(main())
