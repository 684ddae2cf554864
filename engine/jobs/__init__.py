"""The jobs, each declared once for the command, the pages, the store and Python."""
