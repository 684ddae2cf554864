"""PLINK's sets: a file of genotypes, with one that lists the variants and one that lists the samples."""
