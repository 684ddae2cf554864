"""From the bytes of delimited text to cells, genotype codes and numbers."""
