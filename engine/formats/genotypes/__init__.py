"""Readers of genotype files and of the tables that describe their samples. `studies` is the way in."""
