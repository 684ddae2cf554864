"""Files that a visitor uploads or pastes, or that the person at the computer names by their path."""

import glob
import os
from functools import partial
from pathlib import Path

import streamlit as st

from motifnest.pages.widgets.inputs.chosen import File
from motifnest.pages.widgets.inputs.uploads import kept_uploads
from motifnest.pages.widgets.visitor.identity import current_visitor

UPLOAD, PASTE, PATH = "Upload", "Paste", "File on this computer"


def ways() -> list[str]:
    return [UPLOAD, PASTE, PATH] if current_visitor().local else [UPLOAD, PASTE]


def given_files(key: str, way: str, *, what: str, pasted: str, sample: str, several: bool) -> list[File]:
    """The files that are given in this way. What was given another way is kept, and is not in force."""
    visitor = current_visitor()
    if way == PASTE:
        text = st.text_area(pasted, height=160, placeholder=sample, key=f"{key}_pasted", persist_state="session")
        name = "pasted.fasta" if text.lstrip().startswith(">") else "pasted.txt"
        return [File(name, text, partial(visitor.upload, name, text.encode()))] if text.strip() else []
    if way == PATH and visitor.local:
        found = local_files(what, f"{key}_path", "A * stands for several files." if several else None)
        return found if several else found[:1]
    return kept_uploads(what, key, visitor.upload_limit, several=several)


def typed_path(label: str, key: str, help: str | None = None) -> str:
    """A path, without the quotes that a file manager copies with it."""
    text = st.text_input(label, key=key, help=help, placeholder="Its path", persist_state="session")
    return text.strip().strip("\"'")


def local_files(label: str, key: str, help: str | None = None) -> list[File]:
    """The file at a typed path, or those that a pattern with * fits. Only for the person at the computer."""
    text = typed_path(label, key, help)
    pattern = os.path.expanduser(text)  # noqa: PTH111, as pathlib raises for an unknown user
    paths = sorted(glob.glob(pattern)) if "*" in text else []  # noqa: PTH207
    return [File(path, changed_at(Path(path)), partial(Path, path)) for path in paths or [pattern] * bool(text)]


def changed_at(path: Path) -> int:
    try:
        return path.stat().st_mtime_ns
    except (OSError, ValueError):  # the reader says what is wrong with the path
        return 0
