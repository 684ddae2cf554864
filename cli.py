"""The `motifnest` command: the dashboard, or one job from a shell. Its parts are in datastore/command/."""

import atexit
import gc
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

INTERRUPTED = 130


def main(words: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status. Without `words`, the process is the command's own."""
    return _as_process() if words is None else _interruptible(list(words), signal.getsignal(signal.SIGINT))


def _as_process() -> int:
    """Spare a short command what a long-lived process needs."""
    status = None

    def leave() -> None:
        """Once threads have ended and other exit handlers have run, only 30 ms of freeing memory is left."""
        if status is not None:
            for stream in filter(None, (sys.stdout, sys.stderr)):
                with suppress(OSError, ValueError):
                    stream.flush()
            os._exit(status)

    atexit.register(leave)
    if sys.argv[1:] and not sys.argv[1].startswith("-"):  # a job, and not the dashboard
        # Its objects are mostly modules and the compiler's. Searching them for garbage takes longer than a small job.
        gc.set_threshold(1_000_000)
        # Beautiful Soup only decodes text here. Its CSS selectors are optional, and two thirds of its start-up.
        sys.modules["soupsieve"] = None  # type: ignore[assignment]
        warnings.filterwarnings("ignore", module="bs4.css")
    status = _interruptible(sys.argv[1:], signal.SIG_DFL)
    return status


def _interruptible(words: list[str], afterwards: Any) -> int:
    interrupted = False

    def interrupt(*_: Any) -> None:
        nonlocal interrupted
        interrupted = True
        # Inside the compiler or a finaliser, Python can only print the exception and go on.
        sys.unraisablehook = lambda _: os._exit(INTERRUPTED)
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, interrupt)
    try:
        return _run(words)
    except BaseException as error:
        if interrupted or isinstance(error, KeyboardInterrupt):  # a library may raise an error of its own for it
            return INTERRUPTED
        raise
    finally:
        signal.signal(signal.SIGINT, afterwards)


def _run(words: list[str]) -> int:
    from motifnest.datastore.command.parser import make_parser
    from motifnest.datastore.command.terminal import prepare_streams, say
    from motifnest.engine.runtime.blas import one_blas_thread
    from motifnest.engine.runtime.errors import InputError

    prepare_streams()
    try:
        arguments = make_parser(words[0] if words else "").parse_args(words)
        with one_blas_thread():
            if arguments.command is None:
                return _serve(arguments.port, not arguments.no_browser)
            from motifnest.datastore.command.actions import perform

            perform(arguments)
    except InputError as error:
        say(f"motifnest: {' '.join(str(error).splitlines())}")
        return 2
    except MemoryError:
        say("motifnest: The job ran out of memory. Use a part of the data, or a larger computer.")
        return 2
    return 0


def _serve(port: int | None, browser: bool) -> int:
    from streamlit.web.cli import main as streamlit

    from motifnest.datastore.command.launch import prepare_launch

    options = {"address": "127.0.0.1", "port": prepare_launch(port, browser), "headless": "true"}
    options |= {"maxUploadSize": 4000, "maxMessageSize": 4000}
    flags = ["--logger.hideWelcomeMessage=true", *(f"--server.{name}={value}" for name, value in options.items())]
    app = Path(__file__).resolve().with_name("streamlit_app.py")
    return int(streamlit(["run", str(app), *flags], standalone_mode=False) or 0)


if __name__ == "__main__":
    sys.exit(main())
