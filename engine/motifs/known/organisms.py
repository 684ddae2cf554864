"""The organism groups that a user can name. Settings import this, so it loads no NumPy."""

# The best studied come first.
JASPAR_GROUPS = ("vertebrates", "insects", "fungi", "plants", "nematodes", "urochordates", "diatoms")
ORGANISMS = (*JASPAR_GROUPS, "bacteria")  # JASPAR has no bacterial motif
