"""VCF files, whose calls a kernel packs straight into bit planes."""
