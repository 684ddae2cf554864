"""The parts of the `motifnest` command: its flags, its terminal, its files, and what each of its words does."""
