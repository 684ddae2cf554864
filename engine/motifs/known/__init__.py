"""Libraries of known motifs, and matching against them."""
