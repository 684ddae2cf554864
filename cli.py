"""The `motifnest` command: the dashboard, or one job from a shell. Its parts are in datastore/command/."""

import atexit
import gc
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

INTERRUPTED = 130


def main(words: Sequence[str] | None = None) -> int:
    interrupted = False

    def interrupt(*_: Any) -> None:
        nonlocal interrupted
        interrupted = True
        # Inside the compiler or a finaliser, Python can only print the exception and go on.
        sys.unraisablehook = lambda _: os._exit(INTERRUPTED)
        raise KeyboardInterrupt

    usual = signal.signal(signal.SIGINT, interrupt)
    try:
        return _run(sys.argv[1:] if words is None else list(words))
    except BaseException as error:
        if interrupted or isinstance(error, KeyboardInterrupt):  # a library may raise an error of its own for it
            return INTERRUPTED
        raise
    finally:
        signal.signal(signal.SIGINT, signal.SIG_DFL if words is None else usual)


def _run(words: list[str]) -> int:
    from motifnest.datastore.command.parser import make_parser
    from motifnest.datastore.command.terminal import prepare_streams, say
    from motifnest.engine.runtime.errors import InputError

    prepare_streams()
    # The engine runs its own threads, and idle BLAS threads would spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        arguments = make_parser(words[0] if words else "").parse_args(words)
        if arguments.command is None:
            return _serve(arguments.port, not arguments.no_browser)
        # A job's objects are mostly modules. Searching them for garbage, while importing and at exit, takes 0.2 s.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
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
