"""The visitor: who they are, their address bar, and their work on the server."""
