"""Users' text on a page."""

import re


def escape_markdown(text: object) -> str:
    """Text for an alert, label, caption or heading, which would otherwise render it as Markdown."""
    # Streamlit turns :name:, arrows and web addresses into pictures and links after it undoes the escapes.
    # A word joiner, which has no width, breaks those up.
    unlinked = re.sub(r"(:(?=\S)|@|(?<=www)\.|-(?=[->])|<(?=[-=])|[>~](?==))", "\\1\u2060", str(text))
    return re.sub(r"([\\`*_{}\[\]()#+\-.!|<>~$&])", r"\\\1", unlinked)
