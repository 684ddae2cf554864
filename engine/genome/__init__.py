"""From peaks or genes in a genome to sequences with a matched control."""
