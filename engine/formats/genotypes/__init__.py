"""Readers of genotype files and of the tables that describe their samples. `formats.studies` is the way in."""
