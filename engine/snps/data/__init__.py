"""Studies and genotypes, with the counts and checks that need no model."""
