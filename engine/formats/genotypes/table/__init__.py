"""Tables of genotypes, either way round, as people save them."""
